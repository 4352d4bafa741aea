#include "server/grpc/unix_socket.h"

#include <absl/strings/numbers.h>
#include <fcntl.h>
#include <grp.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <set>

namespace inkwell::server {
namespace {

namespace fs = std::filesystem;

fs::path DirectoryOf(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

bool IsStale(const sockaddr_un& address) {
  const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  const bool refused =
      connect(probe, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0 &&
      errno == ECONNREFUSED;
  close(probe);
  return refused;
}

}  // namespace

absl::Status CheckSocketIsFree(const fs::path& socket) {
  const std::string& path = socket.native();
  // gRPC reads the address as a URI.
  if (path.empty() || path.starts_with("//") || path.find_first_of("%?#") != path.npos) {
    return kCannotListen("unix:", path, " needs a path, without %, ? or #");
  }
  sockaddr_un target{.sun_family = AF_UNIX};
  if (path.size() >= sizeof(target.sun_path)) {
    return kCannotListen("a socket path has at most ", sizeof(target.sun_path) - 1,
                         " bytes: ", path);
  }
  path.copy(target.sun_path, path.size());
  std::error_code error;
  if (!fs::is_directory(DirectoryOf(path), error)) {
    return kCannotListen("the directory of the socket ", path, " does not exist");
  }
  const fs::file_status found = fs::symlink_status(path, error);
  if (!fs::exists(found)) return absl::OkStatus();
  if (!fs::is_socket(found)) return kCannotListen(path, " exists and is not a socket");
  if (!IsStale(target)) return kCannotListen("another daemon is already listening on ", path);
  return absl::OkStatus();
}

absl::StatusOr<gid_t> FindGroup(const std::string& group) {
  if (const struct group* found = getgrnam(group.c_str())) return found->gr_gid;
  if (gid_t number = 0; absl::SimpleAtoi(group, &number)) return number;
  return kCannotListen("there is no group \"", group, "\"");
}

absl::Status SetSocketAccess(const fs::path& path, mode_t mode, std::optional<gid_t> group) {
  if ((group && lchown(path.c_str(), -1, *group) != 0) || chmod(path.c_str(), mode) != 0) {
    return absl::ErrnoToStatus(errno, "cannot set the group and mode of " + path.string());
  }
  return absl::OkStatus();
}

SocketDirectoryLock::SocketDirectoryLock(const std::vector<fs::path>& sockets) {
  std::set<fs::path> directories;  // Ordered, so that two daemons cannot deadlock.
  std::error_code error;
  for (const fs::path& socket : sockets)
    directories.insert(fs::canonical(DirectoryOf(socket), error));
  for (const fs::path& directory : directories) {
    descriptors_.push_back(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    flock(descriptors_.back(), LOCK_EX);
  }
}

SocketDirectoryLock::~SocketDirectoryLock() {
  for (const int descriptor : descriptors_) close(descriptor);
}

}  // namespace inkwell::server

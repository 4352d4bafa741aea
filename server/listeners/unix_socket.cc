#include "server/listeners/unix_socket.h"

#include <absl/strings/numbers.h>
#include <fcntl.h>
#include <grp.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <set>

namespace inkwell::server {
namespace {

namespace fs = std::filesystem;

fs::path DirectoryOf(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

bool IsStale(std::string_view path) {
  return ConnectToSocket(path).status() == absl::ErrnoToStatus(ECONNREFUSED, path);
}

}  // namespace

absl::Status CheckSocketIsFree(const fs::path& socket) {
  const std::string& path = socket.native();
  // gRPC reads the address as a URI.
  if (path.empty() || path.starts_with("//") || path.find_first_of("%?#") != path.npos) {
    return kCannotListen("unix:", path, " needs a path, without %, ? or #");
  }
  if (path.size() > kMaxSocketPath) {
    return kCannotListen("a socket path has at most ", kMaxSocketPath, " bytes: ", path);
  }
  std::error_code error;
  if (!fs::is_directory(DirectoryOf(path), error)) {
    return kCannotListen("the directory of the socket ", path, " does not exist");
  }
  const fs::file_status found = fs::symlink_status(path, error);
  if (!fs::exists(found)) return absl::OkStatus();
  if (!fs::is_socket(found)) return kCannotListen(path, " exists and is not a socket");
  if (!IsStale(path)) return kCannotListen("another daemon is already listening on ", path);
  return absl::OkStatus();
}

absl::StatusOr<Descriptor> ListenInPlaceOfStale(const fs::path& socket) {
  ABSL_RETURN_IF_ERROR(CheckSocketIsFree(socket));
  unlink(socket.c_str());
  absl::StatusOr<Descriptor> listening = ListenOnSocket(socket.native());
  if (!listening.ok()) return kCannotListen("cannot listen on ", listening.status().message());
  return listening;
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

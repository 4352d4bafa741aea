#include "server/unix_socket.h"

#include <absl/strings/strip.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <set>

#include "proto/support/error.h"

namespace inkwell::server {
namespace {

namespace fs = std::filesystem;

constexpr ErrorKind kCannotListen{absl::StatusCode::kFailedPrecondition, "CANNOT_LISTEN"};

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

absl::StatusOr<fs::path> FreeSocketPath(const std::string& address) {
  std::string_view path = address;
  if (!absl::ConsumePrefix(&path, "unix:") || path.empty()) {
    return kCannotListen("\"", address, "\" is not of the form unix:PATH");
  }
  if (path.starts_with("///")) path.remove_prefix(2);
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
  if (!fs::exists(found)) return path;
  if (!fs::is_socket(found)) return kCannotListen(path, " exists and is not a socket");
  if (!IsStale(target)) return kCannotListen("another daemon is already listening on ", path);
  return path;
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

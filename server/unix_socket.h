#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <string>
#include <vector>

namespace inkwell::server {

// The path of a "unix:PATH" address, if a socket can be made there. gRPC replaces whatever socket
// it finds, so this refuses one that a process still listens on.
absl::StatusOr<std::filesystem::path> FreeSocketPath(const std::string& address);

// Keeps other daemons from checking or binding sockets in the same directories while it lives.
class SocketDirectoryLock {
 public:
  explicit SocketDirectoryLock(const std::vector<std::filesystem::path>& sockets);
  SocketDirectoryLock(const SocketDirectoryLock&) = delete;
  ~SocketDirectoryLock();

 private:
  std::vector<int> descriptors_;
};

}  // namespace inkwell::server

#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/unix_address.h"

namespace inkwell::server {

inline constexpr ErrorKind kCannotListen{absl::StatusCode::kFailedPrecondition, "CANNOT_LISTEN"};

// Fails unless a socket can be made there. gRPC replaces whatever socket it finds, so this
// refuses one that a process still listens on.
absl::Status CheckSocketIsFree(const std::filesystem::path& socket);

// Fails as CheckSocketIsFree does.
absl::StatusOr<Descriptor> ListenInPlaceOfStale(const std::filesystem::path& socket);

// By name or number.
absl::StatusOr<gid_t> FindGroup(const std::string& group);

absl::Status SetSocketAccess(const std::filesystem::path& path, mode_t mode,
                             std::optional<gid_t> group);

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

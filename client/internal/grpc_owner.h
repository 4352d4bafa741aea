#pragma once

#include <unistd.h>

#include <atomic>

#include "base/error.h"

namespace inkwell::client_internal {

// Call it before using gRPC, whose threads do not survive a fork: a child's call would never end.
inline absl::Status ClaimGrpc() {
  constexpr ErrorKind kUsedBeforeFork{absl::StatusCode::kFailedPrecondition, "USED_BEFORE_FORK"};
  static std::atomic<pid_t> owner = 0;
  pid_t first = 0;
  if (owner.compare_exchange_strong(first, getpid()) || first == getpid()) return absl::OkStatus();
  return kUsedBeforeFork(
      "this process was forked after its parent had used TCP, a subscription or a relation query; "
      "use those only after the fork, or start workers as new programs");
}

}  // namespace inkwell::client_internal

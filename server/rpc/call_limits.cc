#include "server/rpc/call_limits.h"

#include "storage/errors.h"

namespace inkwell::server {

absl::Status CallLimits::Enter(Kind kind) {
  if (++open_[kind] <= options_.max_calls) return absl::OkStatus();
  return storage::PastLimit(
      storage::kTooManyCalls,
      kind == kStream ? "too many streams are open" : "too many calls are open", "max-calls",
      options_.max_calls);
}

absl::Status CallLimits::NoRoom() const {
  return storage::PastLimit(storage::kOutOfMemory,
                            "requests, results and unread replies need too much memory",
                            "max-call-memory", options_.max_memory);
}

}  // namespace inkwell::server

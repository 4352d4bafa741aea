#include "server/calls/call_limits.h"

#include <algorithm>

#include "storage/errors.h"

namespace inkwell::server {

absl::Status CallLimits::Enter(Kind kind) {
  if (++open_[kind] <= options_.max_calls) return absl::OkStatus();
  return storage::PastLimit(
      storage::kTooManyCalls,
      kind == kStream ? "too many streams are open" : "too many calls are open", "max-calls",
      options_.max_calls);
}

void CallLimits::AdmitWaiters() {
  absl::MutexLock lock(mutex_);
  for (; !waiters_.empty(); waiters_.pop_front()) {
    Waiter& first = waiters_.front();
    if (!FitsWaiter(first.bytes)) return;
    used_ += first.bytes;
    first.on_turn();
  }
  has_waiters_ = false;
}

void Charge::SetInTurn(size_t bytes, absl::AnyInvocable<void()> on_turn) {
  bytes_ = counted_ = bytes;
  {
    absl::MutexLock lock(limits_.mutex_);
    limits_.waiters_.push_back({this, bytes, std::move(on_turn)});
    limits_.has_waiters_ = true;
  }
  limits_.AdmitWaiters();
}

bool Charge::StopWaiting() {
  {
    absl::MutexLock lock(limits_.mutex_);
    const auto found = std::ranges::find(limits_.waiters_, this, &CallLimits::Waiter::charge);
    if (found == limits_.waiters_.end()) return false;
    limits_.waiters_.erase(found);
  }
  bytes_ = counted_ = 0;
  limits_.AdmitWaiters();
  return true;
}

absl::Status CallLimits::NoRoom() const {
  return storage::PastLimit(storage::kOutOfMemory,
                            "requests, results and unread replies need too much memory",
                            "max-call-memory", options_.max_memory);
}

}  // namespace inkwell::server

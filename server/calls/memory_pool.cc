#include "server/calls/memory_pool.h"

#include <algorithm>

#include "storage/errors.h"

namespace inkwell::server {

// Half is sure to become free, since stalled calls cannot keep more than that.
void MemoryPool::AwaitParseTurn(const void* call, size_t request_size,
                                absl::AnyInvocable<void(bool)> start) {
  constexpr size_t kMostGrowthOfRows = 32;
  AddWaiter({.owner = call,
             .bytes = std::min(kMostGrowthOfRows * request_size, max_memory_ / 2),
             .parses = true,
             .on_turn = std::move(start)});
}

void MemoryPool::EndParseTurn() {
  {
    absl::MutexLock lock(mutex_);
    parsing_ = false;
  }
  AdmitWaiters();
}

void MemoryPool::StopAwaitingParseTurn(const void* call) {
  if (std::optional<Waiter> waiter = RemoveWaiter(call)) waiter->on_turn(false);
}

void MemoryPool::AddWaiter(Waiter waiter) {
  {
    absl::MutexLock lock(mutex_);
    waiters_.push_back(std::move(waiter));
    has_waiters_ = true;
  }
  AdmitWaiters();
}

std::optional<MemoryPool::Waiter> MemoryPool::RemoveWaiter(const void* owner) {
  absl::ReleasableMutexLock lock(mutex_);
  const auto found = std::ranges::find(waiters_, owner, &Waiter::owner);
  if (found == waiters_.end()) return std::nullopt;
  Waiter waiter = std::move(*found);
  waiters_.erase(found);
  lock.Release();
  AdmitWaiters();
  return waiter;
}

void MemoryPool::AdmitWaiters() {
  absl::MutexLock lock(mutex_);
  for (; !waiters_.empty(); waiters_.pop_front()) {
    Waiter& first = waiters_.front();
    if (first.parses) {
      if (parsing_ || used_ + first.bytes > max_memory_) return;
      parsing_ = true;
    } else {
      if (!FitsWaiter(first.bytes)) return;
      used_ += first.bytes;
    }
    first.on_turn(true);
  }
  has_waiters_ = false;
}

void Charge::SetInTurn(size_t bytes, absl::AnyInvocable<void()> on_turn) {
  bytes_ = counted_ = bytes;
  pool_.AddWaiter({.owner = this,
                   .bytes = bytes,
                   .parses = false,
                   .on_turn = [on_turn = std::move(on_turn)](bool) mutable { on_turn(); }});
}

bool Charge::StopWaiting() {
  if (!pool_.RemoveWaiter(this)) return false;
  bytes_ = counted_ = 0;
  return true;
}

absl::Status MemoryPool::NoRoom() const {
  return storage::PastLimit(storage::kOutOfMemory,
                            "requests, results and unread replies need too much memory",
                            "max-call-memory", max_memory_);
}

}  // namespace inkwell::server

#pragma once

#include <absl/functional/any_invocable.h>
#include <absl/synchronization/mutex.h>

#include <algorithm>
#include <deque>

namespace inkwell::server {

// Lets a few callers in at a time, in order of arrival. Thread-safe.
class Turnstile {
 public:
  explicit Turnstile(size_t places) : free_places_(places) {}

  // True if `caller` is in. Else `on_turn` is called once it is, on any thread, and must not block.
  bool Enter(const void* caller, absl::AnyInvocable<void()> on_turn) {
    absl::MutexLock lock(mutex_);
    if (free_places_ == 0) {
      waiting_.push_back({caller, std::move(on_turn)});
      return false;
    }
    --free_places_;
    return true;
  }

  // False if `caller` is not waiting.
  bool GiveUp(const void* caller) {
    absl::MutexLock lock(mutex_);
    const auto found = std::ranges::find(waiting_, caller, &Waiter::caller);
    if (found == waiting_.end()) return false;
    waiting_.erase(found);
    return true;
  }

  void Leave() {
    absl::MutexLock lock(mutex_);
    if (waiting_.empty()) {
      ++free_places_;
      return;
    }
    waiting_.front().on_turn();
    waiting_.pop_front();
  }

 private:
  struct Waiter {
    const void* caller;
    absl::AnyInvocable<void()> on_turn;
  };

  absl::Mutex mutex_;
  size_t free_places_ ABSL_GUARDED_BY(mutex_);
  std::deque<Waiter> waiting_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace inkwell::server

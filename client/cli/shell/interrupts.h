#pragma once

#include <absl/cleanup/cleanup.h>
#include <absl/synchronization/mutex.h>

#include <functional>
#include <thread>

namespace inkwell::cli {

// Turns Ctrl-C into a cancellation, and into EINTR for a read of the terminal. One at a time.
class Interrupts {
 public:
  Interrupts();
  ~Interrupts();

  // Until the result is destroyed, Ctrl-C calls `cancel` on another thread.
  [[nodiscard]] auto Cancelling(std::function<void()> cancel) {
    SetCancel(std::move(cancel));
    return absl::Cleanup([this] { SetCancel(nullptr); });
  }

  // Whether there has been one since this was last asked.
  static bool Take();

 private:
  void SetCancel(std::function<void()> cancel);

  absl::Mutex mutex_;
  std::function<void()> cancel_ ABSL_GUARDED_BY(mutex_);
  std::jthread thread_;
};

}  // namespace inkwell::cli

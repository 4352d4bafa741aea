// How calls are reported to the metrics, if there are any.
#pragma once

#include <absl/status/status.h>

#include <utility>

#include "storage/settings.h"

namespace inkwell::server {

// Hears of every call of one RPC, on any loop's thread.
class CallObserver {
 public:
  virtual ~CallObserver() = default;
  virtual void OnCall(absl::StatusCode code, storage::Duration latency) = 0;
};

// Reports one call once: as cancelled, if it is never stopped. With a null observer it does
// nothing, and reads no clock.
class CallTimer {
 public:
  CallTimer() = default;
  CallTimer(const CallTimer&) = delete;
  ~CallTimer() { Stop(absl::StatusCode::kCancelled); }

  void Start(CallObserver* observer) {
    if (observer != nullptr) Start(observer, storage::Clock::now());
  }
  void Start(CallObserver* observer, storage::TimePoint since) {
    observer_ = observer;
    since_ = since;
  }

  void Stop(absl::StatusCode code) {
    if (observer_ == nullptr) return;
    std::exchange(observer_, nullptr)->OnCall(code, storage::Clock::now() - since_);
  }

 private:
  CallObserver* observer_ = nullptr;
  storage::TimePoint since_;
};

}  // namespace inkwell::server

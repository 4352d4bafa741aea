#pragma once

#include <array>
#include <atomic>

#include "server/calls/memory_pool.h"
#include "storage/errors.h"

namespace inkwell::server {

// What a transport accepts above --max-request-size, so that an oversized Pipeline call can be
// refused alone.
inline constexpr size_t kMessageSlack = 8 * storage::kMiB;

// The bounds on how many calls are open, and on their memory. Thread-safe.
class CallLimits : public MemoryPool {
 public:
  struct Options {
    size_t max_calls = 4096;
    size_t max_memory = 128 * storage::kMiB;
  };
  // Each kind has places of its own, so that it cannot shut the others out.
  enum Kind { kUnary, kStream, kStranger, kOperator };

  explicit CallLimits(Options options)
      : MemoryPool(options.max_memory), max_calls_(options.max_calls) {}

  // Takes a place, which Leave gives back, also after a refusal.
  absl::Status Enter(Kind kind) {
    if (++open_[kind] <= max_calls_) return absl::OkStatus();
    return storage::PastLimit(
        storage::kTooManyCalls,
        kind == kStream ? "too many streams are open" : "too many calls are open", "max-calls",
        max_calls_);
  }
  void Leave(Kind kind) { --open_[kind]; }

 private:
  const size_t max_calls_;
  std::array<std::atomic<size_t>, kOperator + 1> open_{};
};

}  // namespace inkwell::server

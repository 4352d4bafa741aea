// The bound on the memory that calls hold together.
#pragma once

#include <absl/functional/any_invocable.h>
#include <absl/status/status.h>
#include <absl/synchronization/mutex.h>

#include <atomic>
#include <deque>
#include <optional>
#include <utility>

#include "storage/settings.h"

namespace inkwell::server {

// A request, a reply or a backlog up to this size is small: it is handled on the event loop, and
// never refused for lack of memory. The number of calls bounds those.
inline constexpr size_t kSmallMessage = 64 * storage::kKiB;

class Charge;

// Thread-safe.
class MemoryPool {
 public:
  explicit MemoryPool(size_t max_memory) : max_memory_(max_memory) {}

  // Whether calls could take on `bytes` more now.
  bool HasRoom(size_t bytes) const {
    return used_.load(std::memory_order_relaxed) + bytes <= max_memory_;
  }
  // The same for a call that can wait its turn; see Charge::SetInTurn.
  bool HasRoomToSpare(size_t bytes) const { return !has_waiters_ && FitsWaiter(bytes); }

  // HasRoom as a status, but for a small message.
  absl::Status CheckRoom(size_t bytes) const {
    return bytes <= kSmallMessage || HasRoom(bytes) ? absl::OkStatus() : NoRoom();
  }
  absl::Status NoRoom() const;

  // Large requests are parsed one at a time, each once there is the room that it may need. `start`
  // is called once, on any thread or at once, and must not block. If it is given the turn, call
  // EndParseTurn afterwards.
  void AwaitParseTurn(const void* call, size_t request_size,
                      absl::AnyInvocable<void(bool turn)> start);
  void EndParseTurn();
  // Starts the call's request without the turn, if it still waits.
  void StopAwaitingParseTurn(const void* call);

  bool has_waiters() const { return has_waiters_; }
  size_t max_memory() const { return max_memory_; }

 private:
  friend class Charge;

  struct Waiter {
    const void* owner;
    size_t bytes;
    bool parses;
    absl::AnyInvocable<void(bool turn)> on_turn;
  };

  void Add(size_t bytes) { used_ += bytes; }
  void Subtract(size_t bytes) {
    used_ -= bytes;
    if (has_waiters_) AdmitWaiters();
  }
  void AddWaiter(Waiter waiter);
  std::optional<Waiter> RemoveWaiter(const void* owner);
  void AdmitWaiters();
  // Calls that can wait leave a quarter of the memory to those that cannot.
  bool FitsWaiter(size_t bytes) const { return used_ == 0 || used_ + bytes <= max_memory_ / 4 * 3; }

  const size_t max_memory_;
  std::atomic<size_t> used_ = 0;
  std::atomic<bool> has_waiters_ = false;
  absl::Mutex mutex_;
  std::deque<Waiter> waiters_ ABSL_GUARDED_BY(mutex_);
  bool parsing_ ABSL_GUARDED_BY(mutex_) = false;
};

// The memory of one thing that a call holds. It counts unless it is small. One thread at a time.
class Charge {
 public:
  explicit Charge(MemoryPool& pool) : pool_(pool) {}
  Charge(const Charge&) = delete;
  ~Charge() { Set(0); }

  // For what can no longer be refused.
  void Set(size_t bytes) {
    bytes_ = bytes;
    const size_t counted = bytes > free_ ? bytes : 0;
    const size_t before = std::exchange(counted_, counted);
    if (counted > before) pool_.Add(counted - before);
    if (counted < before) pool_.Subtract(before - counted);
  }

  // Fails, and changes nothing, if that is a growth for which there is no room.
  absl::Status TrySet(size_t bytes) {
    if (bytes > free_ && bytes > counted_ && !pool_.HasRoom(bytes - counted_)) {
      return pool_.NoRoom();
    }
    Set(bytes);
    return absl::OkStatus();
  }

  // Sets an empty charge once those that asked before have been served and there is room to spare.
  // `on_turn` is then called, on any thread or at once, and must not block. Until then, only
  // StopWaiting may be used.
  void SetInTurn(size_t bytes, absl::AnyInvocable<void()> on_turn);

  // False if the turn has come already.
  bool StopWaiting();

  // From the next change on.
  void CountIfSmallToo() { free_ = 0; }

  size_t bytes() const { return bytes_; }

 private:
  MemoryPool& pool_;
  size_t free_ = kSmallMessage;
  size_t bytes_ = 0;
  size_t counted_ = 0;
};

}  // namespace inkwell::server

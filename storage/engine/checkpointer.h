#pragma once

#include <absl/synchronization/mutex.h>

#include <atomic>
#include <memory>
#include <thread>

#include "storage/engine/snapshots.h"
#include "storage/engine/statistics.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// Keeps the WAL within its limit.
//
// SQLite starts the WAL over only if a write finds all of it copied to the database and no reader
// using it. A thread of its own copies the bulk while writes go on. The writer then pauses to copy
// the rest and to let the daemon's readers move on. No step waits for another process.
class Checkpointer {
 public:
  Checkpointer(std::unique_ptr<Connection> connection, size_t page_size, Snapshots& snapshots);
  ~Checkpointer();

  // Takes over from the automatic checkpoints of `writer`, which must outlive this.
  void Watch(Connection& writer);

  // Call on the writer's thread, outside a transaction.
  void AfterCommit();

  // If so, the WAL holds the only safe copy: nothing more is copied, not even on closing, and it
  // must not be written again. Thread-safe.
  bool sync_failed() const { return sync_failed_; }

  // Why the WAL has not been reset, if it is past its limit. Thread-safe.
  WalHolder holder() const { return holder_; }

  // Copies what no reader keeps it from, and says whether that was all. It then empties the WAL,
  // unless that is in use. It ends no read. Call it as AfterCommit.
  absl::StatusOr<bool> CopyAll();

 private:
  struct Progress {
    int frames = 0;
    int copied = 0;
    absl::Status status;
  };
  enum class Background { kIdle, kCopying, kCaughtUp, kStopping };

  void CopyInBackground();
  Progress Copy();
  void MakeReadyForReset(bool urgent);
  bool AwaitReaders(bool urgent);

  Snapshots& snapshots_;
  const int frames_to_start_;
  const int frames_to_insist_;
  Connection* writer_ = nullptr;
  std::atomic<bool> sync_failed_ = false;
  std::atomic<int> frames_ = 0;
  std::atomic<WalHolder> holder_ = WalHolder::kLargeTransaction;  // Unless a reader is found.

  // The writer's own. They move on after each attempt that does not lead to a reset.
  int next_attempt_ = frames_to_start_;
  int next_urgent_attempt_ = frames_to_insist_;

  absl::Mutex copy_mutex_;
  const std::unique_ptr<Connection> connection_ ABSL_PT_GUARDED_BY(copy_mutex_);

  absl::Mutex mutex_;
  Background background_ ABSL_GUARDED_BY(mutex_) = Background::kIdle;
  std::jthread thread_;
};

}  // namespace inkwell::storage

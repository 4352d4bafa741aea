#pragma once

#include <absl/synchronization/mutex.h>

#include <atomic>
#include <memory>
#include <thread>

#include "storage/engine/snapshots.h"
#include "storage/engine/statistics.h"
#include "storage/engine/wal_index.h"
#include "storage/engine/wal_room.h"
#include "storage/hooks/wal_file.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// Keeps the WAL within its limit.
//
// SQLite starts the WAL over only if a write finds all of it copied to the database and no reader
// using it. A thread of its own copies the bulk while writes go on. The writer then pauses to copy
// the rest and to let the daemon's readers move on. The only other process that it waits for is
// Litestream, which keeps a reader open and so has to start the WAL over itself.
class Checkpointer final : private WalPolicy {
 public:
  Checkpointer(std::unique_ptr<Connection> connection, size_t page_size, Snapshots& snapshots,
               int database_descriptor, WalIndex index);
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

  struct Outcome {
    bool copied_all = false;
    bool emptied = false;
    bool had_frames = false;
  };
  // Copies what no reader keeps it from. If that was all, it empties the WAL unless that is in use.
  // It ends no read. Call it as AfterCommit.
  absl::StatusOr<Outcome> CopyAll();

 private:
  struct Progress {
    int frames = 0;
    int copied = 0;
    absl::Status status;
  };
  enum class Background { kIdle, kCopying, kCaughtUp, kStopping };

  int64_t UsualSize() const override { return static_cast<int64_t>(room_.usual); }
  bool ShouldCut(int64_t file_size) override;

  void NoteFrames(int frames);
  void MeasureRoom();
  int frames_to_start() const;
  int frames_to_insist() const;
  void CopyInBackground();
  Progress Copy();
  void MakeReadyForReset(bool urgent);
  bool AwaitReaders(bool urgent);
  bool IsReplicated() ABSL_EXCLUSIVE_LOCKS_REQUIRED(copy_mutex_);
  bool LitestreamReads();
  void PauseForLitestream();

  Snapshots& snapshots_;
  const size_t frame_size_;
  const int database_descriptor_;
  const WalIndex index_;
  Connection* writer_ = nullptr;
  std::atomic<bool> sync_failed_ = false;
  std::atomic<int> frames_ = 0;
  std::atomic<WalHolder> holder_ = WalHolder::kLargeTransaction;  // Unless a reader is found.

  // The writer's own. They move on after each attempt that does not lead to a reset.
  int next_attempt_ = 0;
  int next_urgent_attempt_ = 0;
  int next_measurement_ = 0;
  WalRoom room_;
  int last_growth_ = 0;  // In frames, by the last commit.

  absl::Mutex copy_mutex_;
  const std::unique_ptr<Connection> connection_ ABSL_PT_GUARDED_BY(copy_mutex_);
  // Whether we have let the WAL start over. An earlier daemon may have.
  bool copied_all_ ABSL_GUARDED_BY(copy_mutex_) = true;

  absl::Mutex mutex_;
  Background background_ ABSL_GUARDED_BY(mutex_) = Background::kIdle;
  std::jthread thread_;
};

}  // namespace inkwell::storage

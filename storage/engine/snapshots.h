#pragma once

#include <absl/container/btree_map.h>
#include <absl/status/status.h>
#include <absl/synchronization/mutex.h>

#include <atomic>

#include "storage/settings.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// The daemon's open read transactions, which keep the WAL from being reset. Thread-safe.
class Snapshots {
 public:
  // Waits for the snapshots that are open now to close, and says whether they did. With `evict`,
  // tells them to stop first.
  bool AwaitCurrent(Duration patience, bool evict);

  // Whether one is open that is neither awaited nor evicted, so that no reset can succeed.
  bool pinned();

 private:
  friend class Snapshot;

  static constexpr uint64_t kPinned = UINT64_MAX;  // An era that never comes.

  absl::Mutex mutex_;
  uint64_t era_ ABSL_GUARDED_BY(mutex_) = 1;
  absl::btree_map<uint64_t, int> open_by_era_ ABSL_GUARDED_BY(mutex_);
  std::atomic<uint64_t> evict_before_ = 0;
};

// One read transaction. SQLite fixes what it sees at its first read.
class Snapshot {
 public:
  Snapshot(Snapshots& all, Connection& connection, bool pins_wal = false);
  Snapshot(const Snapshot&) = delete;
  ~Snapshot();

  // Fails if it could not begin or must end.
  absl::Status Check() const;

 private:
  Snapshots& all_;
  Connection& connection_;
  uint64_t era_ = Snapshots::kPinned;
  absl::Status began_;
};

}  // namespace inkwell::storage

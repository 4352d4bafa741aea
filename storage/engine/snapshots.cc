#include "storage/engine/snapshots.h"

namespace inkwell::storage {

bool Snapshots::AwaitCurrent(Duration patience, bool evict) {
  absl::MutexLock lock(mutex_);
  const uint64_t next_era = ++era_;
  if (evict) evict_before_ = next_era;
  const auto closed = [&] {
    return open_by_era_.empty() || open_by_era_.begin()->first >= next_era;
  };
  return mutex_.AwaitWithTimeout(absl::Condition(&closed), absl::FromChrono(patience));
}

bool Snapshots::pinned() {
  absl::MutexLock lock(mutex_);
  return open_by_era_.contains(kPinned);
}

Snapshot::Snapshot(Snapshots& all, Connection& connection, bool pins_wal)
    : all_(all), connection_(connection) {
  {
    absl::MutexLock lock(all_.mutex_);
    if (!pins_wal) era_ = all_.era_;
    ++all_.open_by_era_[era_];
  }
  began_ = connection_.Control("BEGIN");
}

Snapshot::~Snapshot() {
  connection_.Rollback();
  absl::MutexLock lock(all_.mutex_);
  if (--all_.open_by_era_[era_] == 0) all_.open_by_era_.erase(era_);
}

absl::Status Snapshot::Check() const {
  if (era_ >= all_.evict_before_.load(std::memory_order_relaxed)) return began_;
  return PastLimit(kSnapshotTooOld, "this read kept the WAL from being reset until it was full",
                   "max-wal-size", connection_.settings().max_wal_size);
}

}  // namespace inkwell::storage

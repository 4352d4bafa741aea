// An engine on a recorded disk, with the ledger of what it has answered.
#pragma once

#include <absl/status/statusor.h>

#include <chrono>
#include <memory>
#include <vector>

#include "storage/engine/engine.h"
#include "tests/faults/disk.h"
#include "tests/faults/ledger.h"
#include "tests/faults/workload.h"
#include "tests/support/temp_directory.h"

namespace inkwell::test {

struct RigOptions {
  storage::Durability durability = storage::Durability::kFull;
  size_t max_wal_size = 384 * storage::kKiB;  // So that it starts over every few steps.
  int writer_cache_pages = 20;                // So that a modest transaction spills.
  std::chrono::microseconds sync_time{};
  bool watched = false;  // Whether it is read while requests that were queued together run.
};

// One at a time, since the machine has one record.
class Rig {
 public:
  // Starts with what a killed process left on `disk`, after it had given the answers of `earlier`.
  explicit Rig(const RigOptions& options, Disk disk = {}, Ledger earlier = {});

  absl::Status Open();
  void Close() { engine_.reset(); }
  bool is_open() const { return engine_ != nullptr; }
  bool halted() const { return engine_->halted(); }

  // Enters its answers in the ledger. Gives those that were not as planned.
  std::vector<absl::Status> Run(const Step& step);
  // Leaves the ledger alone.
  absl::Status RunAside(const Request& request);
  // Sends again each request that failed and is not there.
  absl::Status RetryFailures();

  absl::StatusOr<Marks> Read();
  // Audits what a reader sees now.
  absl::Status AuditLive();

  const Ledger& ledger() const { return ledger_; }
  // As it is now.
  const Disk& disk();

 private:
  Ledger Submit(const std::vector<const Request*>& requests);

  const RigOptions options_;
  Disk disk_;
  size_t events_applied_ = 0;
  Ledger ledger_;
  TempDirectory directory_;
  std::unique_ptr<storage::Engine> engine_;
};

// What a new engine finds after a crash, once the file has passed SQLite's integrity check.
absl::StatusOr<Marks> RecoverFromKill(const Disk& disk);
absl::StatusOr<Marks> RecoverFromPowerLoss(const Disk& disk, Random& random);

// What must hold after a power failure.
inline Promise PromiseOf(const RigOptions& options) {
  return options.durability == storage::Durability::kFull ? Promise::kAcknowledged
                                                          : Promise::kPrefix;
}

}  // namespace inkwell::test

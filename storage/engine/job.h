#pragma once

#include <absl/status/status.h>

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "storage/settings.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// How often the engine looks for expired work and idle transactions.
inline constexpr Duration kTick = std::chrono::milliseconds(20);

inline absl::Status ShuttingDown() {
  return kShuttingDown("the daemon is shutting down; nothing was changed");
}

// When a caller stops wanting its answer.
struct Deadline {
  TimePoint time = TimePoint::max();
  const std::atomic<bool>* cancelled = nullptr;

  absl::Status Check(TimePoint now, TimePoint drain_deadline = TimePoint::max()) const {
    if (now >= drain_deadline) return ShuttingDown();
    if (now >= time) return kTimedOut("the deadline passed; nothing was changed");
    if (cancelled != nullptr && *cancelled) return kCancelled("the caller has gone");
    return absl::OkStatus();
  }
};

// The start of one statement's SQL, or a name that stands for SQL.
struct StatementText {
  std::string text;
  bool is_sql = true;  // It then has its literals, which must be taken out before it is shown.
};

// What operators are shown of a job.
struct JobDescription {
  std::string caller;
  std::string method;
  std::vector<StatementText> statements;
};

// Enough of a job's statements to show.
inline constexpr size_t kDescribedSqlSize = 4 * kKiB;

// Work for the writer or a reader. It must live until Finish.
class Job {
 public:
  virtual ~Job() = default;

  // Works in a transaction that the engine owns; a failure undoes all that it did. It may be
  // rolled back and called again, so it must start its result afresh and show it to nobody.
  virtual absl::Status Run(Connection& connection) = 0;

  // Called once, on any thread, and for a write only once its outcome is durable. Must not block.
  virtual void Finish(absl::Status status) = 0;

  // A read waits in its queue while this is false.
  virtual bool MayStart() const { return true; }

  // These two are called on any thread, from Submit until just before Finish, under a lock of the
  // engine.
  virtual JobDescription Describe() const { return {}; }
  virtual bool WaitsForCaller() const { return false; }

  // Makes the job fail soon with `kind`, unless its read has ended or its commit has begun.
  // Thread-safe.
  void Stop(const ErrorKind& kind) { stopped_by_ = &kind; }
  absl::Status CheckNotStopped() const {
    const ErrorKind* const kind = stopped_by_;
    return kind == nullptr ? absl::OkStatus() : (*kind)("it was stopped; nothing was changed");
  }

  // For a job that has finished and will be submitted again as new work.
  void Renew() {
    stopped_by_ = nullptr;
    id = 0;
  }

  // Fails once the job must not go on.
  absl::Status Check(TimePoint now, TimePoint drain_deadline = TimePoint::max()) const {
    if (stopped_by_ != nullptr) return CheckNotStopped();
    return deadline.Check(now, drain_deadline);
  }

  Deadline deadline;
  size_t bytes = 0;          // The memory that it holds while it waits.
  bool exclusive = false;    // It has the writer to itself, and runs at most once.
  bool may_stall = false;    // A write that will hold the writer while it waits for its caller.
  bool syncs_alone = false;  // An exclusive write that nobody sees before it is durable.
  bool has_caller = true;    // If not, its waiting ends no interactive transaction.
  bool may_change_schema = false;    // By a user's DDL.
  bool outside_transaction = false;  // An exclusive write that is run with no transaction open.
  bool may_hold_wal = false;         // A read that the WAL's limit neither waits for nor ends.
  TimePoint queued_at;               // Set by the engine.
  uint64_t id = 0;  // Set by the engine, under its lock, when the job is first shown.

 private:
  std::atomic<const ErrorKind*> stopped_by_ = nullptr;
};

}  // namespace inkwell::storage

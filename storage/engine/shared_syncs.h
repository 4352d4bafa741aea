#pragma once

#include <absl/functional/any_invocable.h>
#include <absl/status/status.h>
#include <absl/synchronization/mutex.h>

#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

#include "storage/hooks/wal_file.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// A thread that syncs the WAL while the writer goes on. Each sync covers every commit that was
// added before it began. Readers see those commits early, so whatever depends on one must wait for
// its ticket. After a failure, no later ticket ever becomes durable. Thread-safe.
class SharedSyncs final : public DeferredSyncs {
 public:
  using Continuation = absl::AnyInvocable<void(absl::Status synced)>;

  SharedSyncs() : thread_([this] { Loop(); }) {}
  ~SharedSyncs() { Stop(); }

  // Finishes the syncs and continuations that are due. Nothing may be added afterwards.
  void Stop();

  // Call it for each connection to the database, before the connection is used.
  absl::Status Watch(Connection& connection);

  SyncTicket latest() const { return latest_; }
  // Covers all that `connection` has read.
  SyncTicket TicketOf(Connection& connection) const;
  bool IsDurable(SyncTicket ticket) const { return ticket <= durable_; }
  bool failed() const { return failed_; }

  // A sync waits briefly for more commits to share it. This says that none is on its way, or that a
  // reader needs the sync.
  void Hurry();

  absl::Status Await(SyncTicket ticket);
  // Calls `then` once the ticket is durable or has failed: now, or on the syncing thread.
  void After(SyncTicket ticket, Continuation then);

  void Add(int descriptor, int64_t offset) override;
  bool AwaitAll() override { return Await(latest_).ok(); }
  SyncTicket TicketFor(int64_t end) const override;

 private:
  static constexpr int64_t kNowhere = INT64_MAX;

  struct Waiter {
    SyncTicket ticket;
    Continuation then;
  };

  void Loop();
  std::vector<Waiter> Settle(int error) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool IsSettled(SyncTicket ticket) const { return IsDurable(ticket) || failed_; }
  absl::Status OutcomeOf(SyncTicket ticket) const;

  // These change under the mutex.
  std::atomic<SyncTicket> latest_ = 0;
  std::atomic<SyncTicket> durable_ = 0;
  std::atomic<int64_t> unsynced_from_ = kNowhere;
  std::atomic<bool> failed_ = false;
  absl::Status failure_;  // Set before `failed_`.

  mutable absl::Mutex mutex_;
  absl::CondVar wake_;
  int descriptor_ ABSL_GUARDED_BY(mutex_) = -1;
  SyncTicket begun_ ABSL_GUARDED_BY(mutex_) = 0;  // What the latest sync covers.
  int64_t uncovered_from_ ABSL_GUARDED_BY(mutex_) = kNowhere;
  std::vector<Waiter> waiters_ ABSL_GUARDED_BY(mutex_);
  TimePoint begin_by_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::jthread thread_;
};

}  // namespace inkwell::storage

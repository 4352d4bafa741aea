#include "storage/engine/shared_syncs.h"

#include <absl/time/time.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

namespace inkwell::storage {
namespace {

// A fast disk would otherwise sync each commit alone, which costs as much CPU as the transaction.
constexpr Duration kTimeToShareSync = std::chrono::microseconds(1000);

}  // namespace

void SharedSyncs::Stop() {
  {
    absl::MutexLock lock(mutex_);
    stopping_ = true;
  }
  wake_.Signal();
  if (thread_.joinable()) thread_.join();
}

absl::Status SharedSyncs::Watch(Connection& connection) {
  if (SetDeferredSyncs(connection.handle(), *this)) return absl::OkStatus();
  return kIoError("the database is no longer in WAL mode");
}

SyncTicket SharedSyncs::TicketOf(Connection& connection) const {
  const SyncTicket latest = latest_;
  return IsDurable(latest) || failed_ ? latest : TicketOfReads(connection.handle());
}

absl::Status SharedSyncs::Await(SyncTicket ticket) {
  if (IsDurable(ticket)) return absl::OkStatus();
  Hurry();
  const auto settled = [&] { return IsSettled(ticket); };
  const absl::MutexLock lock(mutex_, absl::Condition(&settled));
  return OutcomeOf(ticket);
}

void SharedSyncs::After(SyncTicket ticket, Continuation then) {
  if (!IsSettled(ticket)) {
    absl::MutexLock lock(mutex_);
    if (!IsSettled(ticket)) return waiters_.push_back({ticket, std::move(then)});
  }
  then(OutcomeOf(ticket));
}

void SharedSyncs::Hurry() {
  absl::MutexLock lock(mutex_);
  if (begun_ == latest_) return;
  begin_by_ = {};
  wake_.Signal();
}

void SharedSyncs::Add(int descriptor, int64_t offset) {
  absl::MutexLock lock(mutex_);
  descriptor_ = descriptor;
  uncovered_from_ = std::min(uncovered_from_, offset);
  unsynced_from_ = std::min(unsynced_from_.load(), offset);
  if (latest_++ != begun_) return;
  begin_by_ = Clock::now() + kTimeToShareSync;
  wake_.Signal();
}

SyncTicket SharedSyncs::TicketFor(int64_t end) const {
  if (end <= unsynced_from_) return 0;
  absl::MutexLock lock(mutex_);
  return end <= uncovered_from_ ? begun_ : latest_.load();
}

absl::Status SharedSyncs::OutcomeOf(SyncTicket ticket) const {
  return IsDurable(ticket) ? absl::OkStatus() : failure_;
}

void SharedSyncs::Loop() {
  while (!failed_) {
    int descriptor = -1;
    {
      absl::MutexLock lock(mutex_);
      while (begun_ == latest_ && !stopping_) wake_.Wait(&mutex_);
      if (begun_ == latest_) return;
      while (Clock::now() < begin_by_) {
        wake_.WaitWithTimeout(&mutex_, absl::FromChrono(begin_by_ - Clock::now()));
      }
      begun_ = latest_;
      uncovered_from_ = kNowhere;
      descriptor = descriptor_;
    }
    const int error = fdatasync(descriptor) == 0 ? 0 : errno;
    absl::ReleasableMutexLock lock(mutex_);
    std::vector<Waiter> due = Settle(error);
    lock.Release();
    for (Waiter& waiter : due) waiter.then(OutcomeOf(waiter.ticket));
  }
}

// Takes note of the end of a sync, and gives those that waited for it.
std::vector<SharedSyncs::Waiter> SharedSyncs::Settle(int error) {
  if (error == 0) {
    durable_ = begun_;
    unsynced_from_ = uncovered_from_;
  } else {
    failure_ = kIoError("a sync failed (", std::system_category().message(error),
                        ") after its commits had become visible, so the daemon reads and writes "
                        "nothing more until it is restarted");
    failed_ = true;
  }
  std::vector<Waiter> due;
  for (Waiter& waiter : std::exchange(waiters_, {})) {
    (IsSettled(waiter.ticket) ? due : waiters_).push_back(std::move(waiter));
  }
  return due;
}

}  // namespace inkwell::storage

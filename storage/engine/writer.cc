#include "storage/engine/writer.h"

#include <spdlog/spdlog.h>

#include <ranges>

#include "base/busy_poll.h"
#include "base/text.h"
#include "storage/engine/rest.h"
#include "storage/engine/trouble.h"
#include "storage/hooks/wal_file.h"
#include "storage/sqlite/wal.h"

namespace inkwell::storage {
namespace {

// A group takes no more jobs after this long, or this many bytes of requests.
constexpr Duration kMaxGroupTime = std::chrono::milliseconds(5);
constexpr size_t kMaxGroupBytes = 8 * kMiB;

}  // namespace

Writer::Writer(Connection& connection, Primary& primary, Checkpointer& checkpointer,
               SharedSyncs& syncs, WriterListeners listeners)
    : connection_(connection),
      primary_(primary),
      checkpointer_(checkpointer),
      syncs_(syncs),
      listeners_(std::move(listeners)),
      thread_([this] { Loop(); }) {}

void Writer::Stop() {
  {
    absl::MutexLock lock(mutex_);
    stopping_ = true;
  }
  wake_.Signal();
  thread_.join();
  syncs_.Stop();
}

void Writer::Submit(std::span<Job* const> jobs) {
  const TimePoint now = Clock::now();
  absl::Status refusal;
  {
    absl::MutexLock lock(mutex_);
    refusal = refusal_;
    if (refusal.ok()) {
      for (Job* job : jobs) {
        job->queued_at = now;
        queue_.PushBack(job);
      }
    }
  }
  if (refusal.ok()) return wake_.Signal();
  for (Job* job : jobs) job->Finish(refusal);
}

bool Writer::has_waiting_callers() const {
  absl::MutexLock lock(mutex_);
  return queue_.has_callers();
}

void Writer::DropExpired() {
  const TimePoint now = Clock::now();
  FailQueued([&](const Job& job) { return job.Check(now, drain_deadline_); });
}

void Writer::CheckFiles() {
  if (!primary_.CheckInPlace().ok()) WakeToCheck();
}

void Writer::WakeToCheck() {
  absl::MutexLock lock(mutex_);
  must_check_ = true;
  wake_.Signal();
}

void Writer::Drain(TimePoint deadline) {
  drain_deadline_ = deadline;
  absl::MutexLock lock(mutex_);
  if (refusal_.ok()) refusal_ = ShuttingDown();
}

void Writer::FailQueued(absl::FunctionRef<absl::Status(const Job&)> check) {
  absl::ReleasableMutexLock lock(mutex_);
  std::vector<Answer> failed = queue_.TakeFailing(check);
  absl::Status timed_out;
  for (Answer& answer : failed) {
    if (!kTimedOut.Is(answer.status)) continue;
    if (timed_out.ok()) timed_out = TimedOutInQueue();
    answer.status = timed_out;
  }
  lock.Release();
  Deliver(std::move(failed));
}

void Writer::Loop() {
  while (true) {
    // Every request holds some memory; upkeep that holds none can wait for the poll to end.
    BusyPoll(connection_.settings().busy_poll, [this] { return queue_.bytes() > 0; });
    bool has_jobs = false;
    bool stopping = false;
    {
      absl::MutexLock lock(mutex_);
      while (queue_.empty() && !stopping_ && !std::exchange(must_check_, false)) {
        wake_.Wait(&mutex_);
      }
      has_jobs = !queue_.empty();
      stopping = stopping_;
    }
    if (stopping && !has_jobs) syncs_.AwaitAll();
    if (!has_jobs) {
      displacement_ = primary_.CheckInPlace();
      Rest(&connection_);
    }
    if (!HaltIfUnsafe() && has_jobs) WriteGroup();
    if (stopping && !has_jobs) return;
  }
}

void Writer::WriteGroup() {
  if (absl::Status begun = Begin(); begun.ok()) {
    RunGroup();
  } else if (!kBusy.Is(begun)) {
    LogIfTrouble(begun);
    FailQueued([&](const Job&) { return begun; });
  }
  MakeRoomIfDiskIsFull();
  const bool halted = HaltIfUnsafe();
  for (const Answer& answer : group_) LogIfTrouble(answer.status);
  AnswerGroup();
  if (!halted) checkpointer_.AfterCommit();
  HaltIfUnsafe();
}

// A refusal or a rollback may also show what the commits before it did.
void Writer::AnswerGroup() {
  const SyncTicket ticket = syncs_.latest();
  Settlement settlement{std::exchange(group_, {}), std::exchange(committed_, {})};
  if (syncs_.IsDurable(ticket)) {
    ReportCommit(settlement);
    absl::ReleasableMutexLock lock(mutex_);
    ForgetTaken();
    lock.Release();
    return Conclude(std::move(settlement));
  }
  {
    absl::MutexLock lock(mutex_);
    awaiting_sync_.insert(taken_.begin(), taken_.end());
    ForgetTaken();
    if (queue_.empty() || !queue_.front().exclusive) syncs_.Hurry();
  }
  syncs_.After(
      ticket, [this, settlement = std::move(settlement)](const absl::Status& synced) mutable {
        if (synced.ok()) ReportCommit(settlement);
        {
          absl::MutexLock lock(mutex_);
          for (const Answer& answer : settlement.answers) awaiting_sync_.erase(answer.job);
        }
        synced.ok() ? Conclude(std::move(settlement)) : FailUnsynced(std::move(settlement), synced);
      });
}

void Writer::ReportCommit(const Settlement& settlement) {
  if (!settlement.commit || !listeners_.on_commit || settlement.answers.empty()) return;
  listeners_.on_commit(settlement.answers.size(), Clock::now() - settlement.commit->began);
}

void Writer::Conclude(Settlement settlement) {
  Deliver(std::move(settlement.answers));
  if (settlement.commit && settlement.commit->announced) listeners_.on_announced_commit();
}

void Writer::FailUnsynced(Settlement settlement, const absl::Status& failure) {
  WakeToCheck();
  for (Answer& answer : settlement.answers) {
    if (kOutcomeUnknown.Is(answer.status)) continue;
    answer.status = settlement.commit ? CommitMayBeStored(failure.message()) : failure;
  }
  Deliver(std::move(settlement.answers));
}

// Jobs stay in the queue while another process has the lock, so that each can expire alone.
absl::Status Writer::Begin() {
  const auto check = [this, since = Clock::now()] { return CheckWhileLockedOut(since); };
  const Supervision supervision(connection_, check);
  absl::Status status = connection_.Control("BEGIN IMMEDIATE");
  locked_out_.store(false, std::memory_order_relaxed);
  return status;
}

absl::Status Writer::CheckWhileLockedOut(TimePoint since) {
  locked_out_ = true;
  const TimePoint now = Clock::now();
  const std::optional<Duration> timeout = connection_.settings().busy_timeout;
  FailQueued([&](const Job& job) {
    if (timeout && now - std::max(since, job.queued_at) >= *timeout) {
      return kBusy("another process held the write lock for all of --busy-timeout");
    }
    return job.Check(now, drain_deadline_);
  });
  absl::MutexLock lock(mutex_);
  return queue_.empty() ? kBusy() : absl::OkStatus();
}

void Writer::RunGroup() {
  const TimePoint began = Clock::now();
  rerun_.BeginGroup(began);
  waited_from_.reset();
  size_t bytes = 0;
  for (TimePoint now = began; group_.size() < rerun_.max_group_size() && bytes < kMaxGroupBytes &&
                              now - began < kMaxGroupTime;
       now = Clock::now()) {
    Job* const job = NextInGroup(began);
    if (job == nullptr) break;
    const size_t predecessors = group_.size();
    const RequestScope request(connection_, {.may_change_schema = job->may_change_schema});
    group_.push_back({job, RunJob(*job, now, rerun_.NeedsSavepoint(predecessors))});
    announcement_due_ |= request.announces_commit();
    if (job->outside_transaction) return connection_.Rollback();
    const RerunPolicy::Verdict verdict =
        rerun_.Judge({.status = group_.back().status,
                      .predecessors = predecessors,
                      .transaction_is_open = connection_.in_transaction(),
                      .wrote = request.wrote()});
    if (verdict == RerunPolicy::Verdict::kAnswerNow) return connection_.Rollback();
    if (verdict == RerunPolicy::Verdict::kRunAgain) return RequeueGroup();
    if (job->exclusive) break;
    bytes += job->bytes;
  }
  Commit();
}

void Writer::AwaitJob(TimePoint until) {
  const auto has_job = [this] { return queue_.bytes() > 0; };
  if (BusyPoll(std::min(connection_.settings().busy_poll, until - Clock::now()), has_job)) return;
  absl::MutexLock lock(mutex_);
  if (queue_.empty()) wake_.WaitWithTimeout(&mutex_, absl::FromChrono(until - Clock::now()));
}

Job* Writer::NextInGroup(TimePoint group_began) {
  const Duration patience = stragglers_.Patience(group_.size());
  if (patience > Duration::zero() && !group_.empty() && queue_.bytes() == 0) {
    waited_from_ = waited_from_.value_or(group_.size());
    AwaitJob(group_began + patience);
  }
  absl::MutexLock lock(mutex_);
  if (queue_.empty() || (queue_.front().exclusive && !group_.empty())) return nullptr;
  return taken_.emplace_back(queue_.TakeFront());
}

absl::Status Writer::RunJob(Job& job, TimePoint start, bool in_savepoint) {
  if (absl::Status late = job.Check(start, drain_deadline_); !late.ok()) {
    return kTimedOut.Is(late) ? TimedOutBehind("earlier writes") : late;
  }
  const auto check = [&]() -> absl::Status {
    const TimePoint now = Clock::now();
    if (!group_.empty()) {
      ABSL_RETURN_IF_ERROR(RerunPolicy::CheckNeighbourDelay(now - start));
    }
    return job.Check(now, drain_deadline_);
  };
  const Supervision supervision(connection_, check);
  if (job.outside_transaction) {
    connection_.Rollback();  // It has waited for other processes' locks like any other job.
    displacement_ = primary_.CheckInPlace();
    ABSL_RETURN_IF_ERROR(displacement_);
    return job.Run(connection_);
  }
  const auto run = [&]() -> absl::Status {
    ABSL_RETURN_IF_ERROR(job.Run(connection_));
    if (!connection_.in_transaction()) return kIoError("the transaction was rolled back");
    return connection_.CheckDeferredKeys();
  };
  return in_savepoint ? Atomically(connection_, run) : run();
}

// Fails if a job was stopped after it did its work. If not, it is too late to stop one.
absl::Status Writer::SealGroup() {
  absl::MutexLock lock(mutex_);
  for (const Answer& answer : group_) {
    if (answer.status.ok()) {
      ABSL_RETURN_IF_ERROR(answer.job->CheckNotStopped());
    }
  }
  committing_ = true;
  return absl::OkStatus();
}

// Handing a sync over costs time, and may make readers wait, so it needs other work to overlap
// with. Transactions that have the writer to themselves can share a sync in no other way.
bool Writer::ShouldDeferSync() const {
  if (group_.empty() || group_.back().job->syncs_alone) return false;
  if (group_.back().job->exclusive && !syncs_.IsDurable(syncs_.latest())) return true;
  absl::MutexLock lock(mutex_);
  return !queue_.empty();
}

void Writer::Commit() {
  if (absl::Status stopped = SealGroup(); !stopped.ok()) {
    if (group_.size() > 1) return RequeueGroup();
    group_.front().status = std::move(stopped);
    return connection_.Rollback();
  }
  const bool defer_sync = ShouldDeferSync();
  const TimePoint began = Clock::now();
  displacement_ = primary_.CheckInPlace();
  if (!displacement_.ok() || syncs_.failed()) return RequeueGroup();
  absl::Status status = CommitToWal(connection_, defer_sync);
  if (status.ok()) {
    if (waited_from_) stragglers_.NoteWait(*waited_from_, group_.size());
    absl::MutexLock lock(mutex_);
    stragglers_.NoteCommit(defer_sync ? Duration() : Clock::now() - began,
                           group_.size() + queue_.size());
    committed_ = {.began = began, .announced = std::exchange(announcement_due_, false)};
    return;
  }
  connection_.Rollback();
  if (kOutcomeUnknown.Is(status)) {
    spdlog::error("{}", Printable(status.message()));
  } else if (group_.size() > 1) {
    rerun_.RunEachAlone(group_.size());  // Each meets its own fate.
    return RequeueGroup();
  }
  for (Answer& answer : group_) answer.status = status;
}

void Writer::RequeueGroup() {
  connection_.Rollback();
  absl::MutexLock lock(mutex_);
  for (const Answer& answer : std::views::reverse(group_)) queue_.PushFront(answer.job);
  group_.clear();
  ForgetTaken();
}

void Writer::ForgetTaken() {
  taken_.clear();
  committing_ = false;
}

// A quota, a limit on the size of files or another program can take the room that the WAL was
// given. What the WAL holds is then often all that is missing.
void Writer::MakeRoomIfDiskIsFull() {
  const auto found_no_room = [](const Answer& answer) { return kDiskFull.Is(answer.status); };
  if (std::ranges::none_of(group_, found_no_room) || WalSyncFailed(connection_.handle())) return;
  const absl::StatusOr<Checkpointer::Outcome> copy = checkpointer_.CopyAll();
  const bool gained = copy.ok() && copy->emptied && copy->had_frames;
  if (gained && group_.size() == 1 && !group_[0].job->exclusive) {
    rerun_.RunEachAlone(1);
    RequeueGroup();
  }
}

bool Writer::HaltIfUnsafe() {
  if (!displacement_.ok() && !std::exchange(left_files_, true)) {
    LeaveDisplacedFiles();
    Halt(kWriterHalted(ToError(displacement_).message()));
  } else if (!halted_ && (checkpointer_.sync_failed() || syncs_.failed() ||
                          WalSyncFailed(connection_.handle()))) {
    // The kernel may have dropped what it could not store, and the next sync would not say so.
    Halt(kWriterHalted(
        "a sync has failed, so the daemon writes nothing more until it is restarted"));
  }
  return halted_;
}

// Our descriptors still lead to the right files, wherever those are now.
void Writer::LeaveDisplacedFiles() {
  const bool may_copy = !halted_ && !WalSyncFailed(connection_.handle()) && primary_.OwnsWal();
  primary_.AbandonSidecars(may_copy &&
                           checkpointer_.CopyAll().value_or(Checkpointer::Outcome()).emptied);
}

void Writer::Halt(const absl::Status& refusal) {
  halted_ = true;
  KeepWalOnClose(connection_);
  listeners_.on_halt();
  {
    absl::MutexLock lock(mutex_);
    refusal_ = refusal;
  }
  spdlog::critical("{}", Printable(refusal.message()));
  FailQueued([&](const Job&) { return refusal; });
}

}  // namespace inkwell::storage

#include "storage/engine/read_pool.h"

#include "storage/engine/rest.h"
#include "storage/engine/trouble.h"

namespace inkwell::storage {

void ReadPool::Stop() {
  absl::ReleasableMutexLock lock(mutex_);
  stopping_ = true;
  std::vector<Answer> refused = queue_.TakeFailing([](const Job&) { return ShuttingDown(); });
  for (Reader& reader : readers_) reader.wake.Signal();
  lock.Release();
  Deliver(std::move(refused));
  for (Reader& reader : readers_) reader.thread.join();
}

void ReadPool::Submit(Job* job) {
  if (drain_deadline_.load() != TimePoint::max()) return job->Finish(ShuttingDown());
  job->queued_at = Clock::now();
  absl::MutexLock lock(mutex_);
  queue_.PushBack(job);
  Dispatch();
}

void ReadPool::Reconsider() {
  absl::MutexLock lock(mutex_);
  Dispatch();
}

void ReadPool::DropOutdated() {
  absl::MutexLock lock(mutex_);
  for (Reader* reader : idle_) reader->wake.Signal();
}

void ReadPool::Rest() {
  absl::MutexLock lock(mutex_);
  for (Reader& reader : readers_) {
    reader.should_rest = true;
    reader.wake.Signal();
  }
}

void ReadPool::Dispatch() {
  while (short_jobs_ < settings_.readers) {
    Job* job = queue_.Take([](const Job* queued) { return queued->MayStart(); });
    if (job == nullptr) return;
    if (idle_.empty()) {
      Reader& added = readers_.emplace_back();
      added.thread = std::jthread([this, &added] { Serve(added); });
      idle_.push_back(&added);
    }
    Reader& reader = *idle_.back();
    idle_.pop_back();
    ++short_jobs_;
    reader.job = job;
    reader.started = Clock::now();
    reader.wake.Signal();
  }
}

bool ReadPool::TryMarkLong(Reader& reader) {
  if (reader.is_long) return true;
  if (long_jobs_ >= settings_.max_snapshots) return false;
  reader.is_long = true;
  ++long_jobs_;
  --short_jobs_;
  return true;
}

absl::Status ReadPool::MarkLong(const Job* job) {
  absl::MutexLock lock(mutex_);
  if (!TryMarkLong(*std::ranges::find(readers_, job, &Reader::job))) {
    return PastLimit(kTooManySnapshots,
                     "too many read transactions, streams and slow reads are open", "max-snapshots",
                     settings_.max_snapshots);
  }
  Dispatch();
  return absl::OkStatus();
}

void ReadPool::Tick() {
  const TimePoint now = Clock::now();
  absl::ReleasableMutexLock lock(mutex_);
  std::vector<Answer> expired =
      queue_.TakeFailing([&](const Job& job) { return job.Check(now, drain_deadline_); });
  // Only to make room, since the places for long jobs are few.
  for (Reader& reader : readers_) {
    if (!queue_.empty() && reader.job != nullptr && now - reader.started >= kTick) {
      TryMarkLong(reader);
    }
  }
  Dispatch();
  lock.Release();
  Deliver(std::move(expired));
}

// Null when it is time to stop.
Job* ReadPool::AwaitJob(Reader& reader) {
  while (true) {
    {
      absl::MutexLock lock(mutex_);
      while (reader.job == nullptr && !stopping_ && !std::exchange(reader.should_rest, false)) {
        if (reader.connection && source_.IsOutdated(*reader.connection)) {
          reader.connection.reset();
        }
        reader.wake.Wait(&mutex_);
      }
      if (reader.job != nullptr || stopping_) return reader.job;
    }
    storage::Rest(reader.connection.get());
  }
}

void ReadPool::Serve(Reader& reader) {
  while (Job* job = AwaitJob(reader)) {
    absl::Status status = Run(reader, *job);
    LogIfTrouble(status);
    const SyncTicket ticket = reader.connection ? syncs_.TicketOf(*reader.connection) : 0;
    bool surplus = false;
    {
      absl::MutexLock lock(mutex_);
      --(reader.is_long ? long_jobs_ : short_jobs_);
      reader.is_long = false;
      reader.job = nullptr;
      surplus = idle_.size() >= settings_.readers;
      idle_.insert(surplus ? idle_.begin() : idle_.end(), &reader);
      Dispatch();
    }
    if (!syncs_.IsDurable(ticket)) syncs_.Hurry();
    syncs_.After(ticket, [job, status = std::move(status)](const absl::Status& synced) {
      job->Finish(synced.ok() ? status : synced);
    });
    if (surplus) reader.connection.reset();
  }
}

// The wait does not make a read long: other readers could do no more.
ReadSource::Lease ReadPool::Connect(Reader& reader, const Job& job) {
  while (true) {
    ReadSource::Lease lease = source_.Connect(reader.connection, {});
    if (!kBusy.Is(lease.status())) return lease;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    ABSL_RETURN_IF_ERROR(job.Check(Clock::now(), drain_deadline_));
    absl::MutexLock lock(mutex_);
    reader.started = Clock::now();
  }
}

absl::Status ReadPool::Run(Reader& reader, Job& job) {
  ABSL_ASSIGN_OR_RETURN(const std::unique_ptr<ReadLease> lease, Connect(reader, job));
  Connection& connection = *reader.connection;
  const Snapshot snapshot(snapshots_, connection, job.may_hold_wal);
  const auto check = [&]() -> absl::Status {
    ABSL_RETURN_IF_ERROR(snapshot.Check());
    if (lease && !job.may_hold_wal) {
      ABSL_RETURN_IF_ERROR(lease->Check());
    }
    return job.Check(Clock::now(), drain_deadline_);
  };
  ABSL_RETURN_IF_ERROR(check());
  const Supervision supervision(connection, check);
  const RequestScope request(connection, {});
  return job.Run(connection);
}

}  // namespace inkwell::storage

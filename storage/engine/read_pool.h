#pragma once

#include <absl/synchronization/mutex.h>

#include <atomic>
#include <list>
#include <memory>
#include <thread>
#include <vector>

#include "storage/engine/activity.h"
#include "storage/engine/job_queue.h"
#include "storage/engine/read_source.h"
#include "storage/engine/shared_syncs.h"
#include "storage/engine/snapshots.h"
#include "storage/engine/statistics.h"

namespace inkwell::storage {

// Threads that each own a read-only connection and run one job at a time, in a snapshot of its own.
//
// Settings::readers jobs run at once. One that turns out to be long gives up its place to the next,
// up to Settings::max_snapshots of them, so that short reads never wait for long ones. Thread-safe.
class ReadPool {
 public:
  ReadPool(ReadSource& source, const Settings& settings, Snapshots& snapshots, SharedSyncs& syncs)
      : source_(source), settings_(settings), snapshots_(snapshots), syncs_(syncs) {}

  // Fails the queued jobs, and waits for the running ones. Call it before destruction.
  void Stop();

  void Submit(Job* job);
  size_t queued_bytes() const { return queue_.bytes(); }
  void Report(Statistics& statistics);
  void Report(ActivityList& list);
  absl::Status Cancel(uint64_t id);  // As Engine::Cancel.

  // Call when a queued job's MayStart may have become true.
  void Reconsider();

  // Has idle readers let go of the replica's earlier copies.
  void DropOutdated();

  // Has each reader give memory back, once it is idle.
  void Rest();

  // Counts a running job as long, or fails if there are too many.
  absl::Status MarkLong(const Job* job);

  // Answers expired jobs, and finds the running ones that have become long.
  void Tick();

  // Refuses new jobs, and fails those that are not done by `deadline`.
  void Drain(TimePoint deadline) { drain_deadline_ = deadline; }

 private:
  struct Reader {
    Job* job = nullptr;
    TimePoint started;
    bool is_long = false;
    bool should_rest = false;
    absl::CondVar wake;
    std::unique_ptr<Connection> connection;
    std::jthread thread;
  };

  void Dispatch() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool TryMarkLong(Reader& reader) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Serve(Reader& reader);
  Job* AwaitJob(Reader& reader);
  ReadSource::Lease Connect(Reader& reader, const Job& job);
  absl::Status Run(Reader& reader, Job& job);

  ReadSource& source_;
  const Settings& settings_;
  Snapshots& snapshots_;
  SharedSyncs& syncs_;
  std::atomic<TimePoint> drain_deadline_ = TimePoint::max();

  absl::Mutex mutex_;
  JobQueue queue_;  // Guarded by mutex_.
  size_t short_jobs_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t long_jobs_ ABSL_GUARDED_BY(mutex_) = 0;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<Reader*> idle_ ABSL_GUARDED_BY(mutex_);  // The last has the warmest cache.
  std::list<Reader> readers_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace inkwell::storage

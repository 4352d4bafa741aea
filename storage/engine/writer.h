#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/synchronization/mutex.h>

#include <atomic>
#include <memory>
#include <optional>
#include <span>
#include <thread>
#include <vector>

#include "storage/engine/activity.h"
#include "storage/engine/checkpointer.h"
#include "storage/engine/primary.h"
#include "storage/engine/rerun_policy.h"
#include "storage/engine/shared_syncs.h"
#include "storage/engine/statistics.h"
#include "storage/engine/stragglers.h"
#include "storage/engine/write_queue.h"
#include "storage/engine/writer_listeners.h"

namespace inkwell::storage {

// The one thread that writes. It runs the queued jobs in order, as many as there are in one
// transaction, and answers each once that and all earlier commits are durable. Thread-safe.
class Writer {
 public:
  Writer(Connection& connection, Primary& primary, Checkpointer& checkpointer, SharedSyncs& syncs,
         WriterListeners listeners);

  // Runs what is queued, then ends the thread. Call it before destruction.
  void Stop();

  void Submit(std::span<Job* const> jobs);
  size_t queued_bytes() const { return queue_.bytes(); }
  bool has_waiting_callers() const;
  void Report(Statistics& statistics) const;
  void Report(ActivityList& list) const;
  absl::Status Cancel(uint64_t id);  // As Engine::Cancel.

  // Answers the queued jobs whose callers have stopped waiting.
  void DropExpired();

  // Has the thread halt, if the files are no longer at their paths.
  void CheckFiles();

  // Has the thread, once it is idle, see that it may still write, and give memory back.
  void WakeToCheck();

  // Refuses new jobs, and fails those that are not done by `deadline`.
  void Drain(TimePoint deadline);

 private:
  struct Committed {
    TimePoint began;
    bool announced = false;
  };
  struct Settlement {
    std::vector<Answer> answers;
    std::optional<Committed> commit;
  };

  void Loop();
  void WriteGroup();
  absl::Status Begin();
  absl::Status CheckWhileLockedOut(TimePoint since);
  void RunGroup();
  Job* NextInGroup(TimePoint group_began);
  void AwaitJob(TimePoint until);
  absl::Status RunJob(Job& job, TimePoint start, bool in_savepoint);
  absl::Status SealGroup();
  bool ShouldDeferSync() const;
  void Commit();
  void AnswerGroup();
  void ReportCommit(const Settlement& settlement);
  void Conclude(Settlement settlement);
  void FailUnsynced(Settlement settlement, const absl::Status& failure);
  void RequeueGroup();
  void FailQueued(absl::FunctionRef<absl::Status(const Job&)> check);
  void ForgetTaken() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status TimedOutInQueue() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void MakeRoomIfDiskIsFull();
  bool HaltIfUnsafe();
  void Halt(const absl::Status& refusal);
  void LeaveDisplacedFiles();

  Connection& connection_;
  Primary& primary_;
  Checkpointer& checkpointer_;
  SharedSyncs& syncs_;
  WriterListeners listeners_;
  std::atomic<TimePoint> drain_deadline_ = TimePoint::max();
  std::atomic<bool> locked_out_ = false;  // By another process.

  mutable absl::Mutex mutex_;
  absl::CondVar wake_;
  WriteQueue queue_;                                 // Guarded by mutex_.
  std::vector<Job*> taken_ ABSL_GUARDED_BY(mutex_);  // The group, and last the job that runs.
  absl::flat_hash_set<Job*> awaiting_sync_ ABSL_GUARDED_BY(mutex_);
  bool committing_ ABSL_GUARDED_BY(mutex_) = false;
  absl::Status refusal_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  bool must_check_ ABSL_GUARDED_BY(mutex_) = false;

  // The thread's own.
  std::vector<Answer> group_;
  RerunPolicy rerun_;
  Stragglers stragglers_;
  std::optional<size_t> waited_from_;  // The size of the group when it first waited for them.
  bool announcement_due_ = false;      // At the next commit.
  std::optional<Committed> committed_;
  bool halted_ = false;
  absl::Status displacement_;
  bool left_files_ = false;

  std::jthread thread_;
};

}  // namespace inkwell::storage

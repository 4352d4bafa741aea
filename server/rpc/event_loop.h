#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/functional/any_invocable.h>
#include <absl/synchronization/mutex.h>
#include <grpcpp/completion_queue.h>

#include <atomic>
#include <memory>
#include <thread>
#include <vector>

#include "server/rpc/call_limits.h"
#include "server/rpc/grpc_internals.h"
#include "server/rpc/recent_senders.h"
#include "server/rpc/side_thread.h"
#include "server/rpc/turnstile.h"
#include "storage/engine/engine.h"

namespace inkwell::server {

class Call;

// What a completion queue hands back.
class Event {
 public:
  virtual void Handle(bool ok) = 0;

 protected:
  ~Event() = default;
};

// What the loops of a daemon share.
struct Admission {
  CallLimits limits;
  // For interactive write transactions: one runs and one is in the writer's queue. Each may stall
  // until its time limit, so other writes must not wait behind them all.
  Turnstile write_sessions{2};
};

// One thread that serves a completion queue. A call stays on the loop that accepted it, so its
// state needs no lock. Other threads may use the calls from Start to Post, and the counts.
class EventLoop final : private Event {
 public:
  using Task = absl::AnyInvocable<void()>;

  EventLoop(std::unique_ptr<grpc::ServerCompletionQueue> queue, storage::Engine& engine,
            Admission& admission, std::unique_ptr<storage::QuickReader> reader,
            std::unique_ptr<storage::QuickReader> side_reader);

  void Start();
  // Tells the open streams to come to an end.
  void Drain();
  void ReportWriterHalted();
  void ReportChangedTokens();
  // Wakes the calls that watch commits. It does nothing if there are none.
  void ReportAnnouncedCommit();
  // Has the quick readers let go of a replica's old copy.
  void ReportNewCopy();
  // Cancels calls whose clients have stopped reading, the largest first, until the rest hold no
  // more than `share` of the limits. It takes two of these, a second apart, to find one.
  void ShedStalledCalls(double share);
  // Once the gRPC server has shut down: waits for the last call, and closes the quick readers.
  void Stop();

  // Runs `task` on the loop's thread. Tasks run in the order posted.
  void Post(Task task);
  // From a posted task: runs `task` after the others that were posted with it.
  void AfterPosted(Task task) { after_posted_.push_back(std::move(task)); }
  // On the loop's thread: runs `task` once the other calls that have arrived are taken in. Such
  // tasks share the quick reader, which the loop then releases, and their writes share a commit.
  void Gather(Task task) { gathered_.push_back(std::move(task)); }

  grpc::ServerCompletionQueue* queue() const { return queue_.get(); }
  storage::Engine& engine() const { return engine_; }
  storage::QuickReader& reader() const { return *reader_; }
  SideThread& side_thread() const { return *side_thread_; }
  CallLimits& limits() const { return admission_.limits; }
  Turnstile& write_sessions() const { return admission_.write_sessions; }
  RecentSenders& pipeline_senders() { return pipeline_senders_; }
  bool draining() const { return draining_; }
  size_t active_calls() const { return active_calls_; }
  // How many calls have arrived so far.
  uint64_t arrivals() const { return arrivals_; }

 private:
  friend class Call;

  void Run();
  bool CloseUnlessRung();
  void RunGathered();
  void WakeCommitWatchers();
  void Handle(bool ok) override;

  const std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  storage::Engine& engine_;
  Admission& admission_;
  std::unique_ptr<storage::QuickReader> reader_;
  std::unique_ptr<SideThread> side_thread_;
  Doorbell doorbell_{*queue_, static_cast<Event*>(this)};

  absl::Mutex mutex_;
  std::vector<Task> posted_ ABSL_GUARDED_BY(mutex_);
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<Task> running_;
  std::vector<Task> after_posted_;
  std::vector<Task> gathered_;
  RecentSenders pipeline_senders_;

  absl::flat_hash_set<Call*> calls_;  // With those that wait for a caller.
  std::atomic<size_t> active_calls_ = 0;
  std::atomic<uint64_t> arrivals_ = 0;
  absl::flat_hash_set<Call*> commit_watchers_;
  std::atomic<bool> has_commit_watchers_ = false;
  std::atomic<bool> wake_posted_ = false;
  std::atomic<bool> draining_ = false;
  bool stopping_ = false;
  std::jthread thread_;
};

}  // namespace inkwell::server

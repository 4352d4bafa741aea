#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/functional/any_invocable.h>
#include <absl/synchronization/mutex.h>

#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include "server/calls/call_limits.h"
#include "server/calls/routes.h"
#include "server/calls/side_thread.h"
#include "storage/engine/engine.h"

namespace inkwell::server {

class Call;

// What the loops of a daemon share, whichever transport they serve.
struct Shared {
  Gate gate;
  Routes routes;
  CallLimits limits;
  MemoryPool unparsed;  // For messages that wait for room in `limits`.
  std::span<const EffectiveFlag> flags;
};

// The calls of one thread, which a transport's subclass runs. A call stays on the loop that
// accepted it, so its state needs no lock. Other threads may use the calls from Start to Post, and
// the counts.
class Loop {
 public:
  using Task = absl::AnyInvocable<void()>;

  struct Readers {
    std::unique_ptr<storage::QuickReader> own;
    std::unique_ptr<storage::QuickReader> side;
  };

  // When a task that the loop's own thread puts off is run.
  enum class When {
    // After the posted tasks that are running now. Only from one of them.
    kAfterPosted,
    // Once the other calls that have arrived are taken in. Such tasks share a snapshot, and their
    // writes share a commit.
    kAfterArrivals,
    kAfterOthers,  // Once other calls have had a turn.
    kAfterPause,   // In a few milliseconds.
  };

  Loop(Shared& shared, storage::Engine& engine, Readers readers);
  virtual ~Loop() = default;

  virtual void Start() = 0;
  // Once no call can arrive: waits for the last one, and closes the quick readers.
  virtual void Stop() = 0;

  // Tells the open calls to come to an end.
  void Drain();

  void ReportWriterHalted();
  void ReportChangedTokens();

  // Wakes the calls that watch commits. It does nothing if there are none.
  void ReportAnnouncedCommit();

  // Has the quick readers let go of a replica's old copy.
  void ReportNewCopy();

  // Has the loop and its side thread give memory back.
  void Rest();

  // Cancels calls whose clients have stopped reading, the largest first, until the rest hold no
  // more than `share` of the limits. It takes two of these, --stall-timeout apart, to find one.
  virtual void ShedStalledCalls(double share);

  // Runs `task` on the loop's thread. Tasks run in the order posted.
  void Post(Task task);

  void Defer(When when, Task task);

  Shared& shared() const { return shared_; }
  CallLimits& limits() const { return shared_.limits; }
  storage::Engine& engine() const { return engine_; }
  storage::QuickReader& reader() const { return *reader_; }
  SideThread& side_thread() const { return *side_thread_; }
  bool draining() const { return draining_; }

  size_t active_calls() const { return active_calls_; }
  // How many calls have arrived so far.
  uint64_t arrivals() const { return arrivals_; }

 protected:
  // From any thread: has the loop's thread call RunPosted.
  virtual void Wake() = 0;
  // For When::kAfterPause.
  virtual void RunAfter(storage::Duration pause, Task task) = 0;

  void RunPosted();

  // Call this after each event. If it says yes, take in what else has arrived, and RunGathered.
  bool has_gathered() const { return !gathered_.empty(); }
  void RunGathered();

  // Whether no task is posted. If so, later ones are dropped, and Wake is not called again.
  bool CloseUnlessWoken();
  // Once the thread has ended.
  void CloseReaders();

 private:
  friend class Call;

  void WakeCommitWatchers();

  Shared& shared_;
  storage::Engine& engine_;
  std::unique_ptr<storage::QuickReader> reader_;
  std::unique_ptr<SideThread> side_thread_;

  absl::Mutex mutex_;
  std::vector<Task> posted_ ABSL_GUARDED_BY(mutex_);
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;

  std::vector<Task> running_;
  std::vector<Task> after_posted_;
  std::vector<Task> gathered_;
  absl::flat_hash_set<Call*> calls_;
  std::atomic<size_t> active_calls_ = 0;
  std::atomic<uint64_t> arrivals_ = 0;
  absl::flat_hash_set<Call*> commit_watchers_;
  std::atomic<bool> has_commit_watchers_ = false;
  std::atomic<bool> wake_posted_ = false;
  std::atomic<bool> draining_ = false;
};

}  // namespace inkwell::server

#pragma once

#include <absl/functional/any_invocable.h>
#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>

#include "storage/engine/job.h"

namespace inkwell::storage {

// A transaction that stays open between steps: an interactive one, or a result stream. It is one
// job, which keeps its thread and connection until it ends.
class Session final : public Job {
 public:
  // kContinue waits for Step.
  enum class Then { kContinue, kContinueAtOnce, kCommit, kRollback };

  // Called on the session's thread; none may block.
  class Owner {
   public:
    virtual ~Owner() = default;
    // Runs the first step, and one more for each Session::Step. A failure rolls back.
    virtual absl::StatusOr<Then> RunStep(Connection& connection) = 0;
    // As Job::Describe.
    virtual JobDescription Describe() const { return {}; }

    // After a step that continues.
    virtual void StepDone() = 0;
    // After the last step, if any ran: let go of the connection's statements.
    virtual void LeaveConnection() {}
    // Once and last, on any thread. OK after a commit or rollback that a step asked for.
    virtual void SessionEnded(absl::Status status) = 0;
  };

  // What differs between the writer and the pool.
  struct Rules {
    // Asked before the first wait for a step.
    absl::AnyInvocable<absl::Status(const Session&)> may_stay_open;
    // After each step that continues; it may wait.
    absl::AnyInvocable<absl::Status(Connection&)> before_reply;
    absl::AnyInvocable<absl::Status(Duration age, Duration idle)> check_time;
    std::atomic<size_t>& open_sessions;  // Counts this one while it runs.
  };

  Session(Owner& owner, Rules rules) : owner_(owner), rules_(std::move(rules)) {}

  // Asks for the next step, or makes the session notice that its caller has gone. Thread-safe,
  // and harmless after the end.
  void Step();

  absl::Status Run(Connection& connection) override;
  void Finish(absl::Status status) override;
  JobDescription Describe() const override { return owner_.Describe(); }
  bool WaitsForCaller() const override { return idle_.load(std::memory_order_relaxed); }

  bool deadline_is_for_start = false;

 private:
  absl::Status RunSteps(Connection& connection);
  absl::Status AwaitStep(Connection& connection);

  Owner& owner_;
  Rules rules_;
  std::optional<TimePoint> idle_since_;
  std::atomic<bool> idle_ = false;  // The same, for other threads.
  bool rolled_back_on_request_ = false;

  absl::Mutex mutex_;
  absl::CondVar wake_;
  std::atomic<bool> step_wanted_ = false;  // Set under the mutex.
};

}  // namespace inkwell::storage

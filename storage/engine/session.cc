#include "storage/engine/session.h"

#include <utility>

#include "base/busy_poll.h"

namespace inkwell::storage {

void Session::Step() {
  {
    absl::MutexLock lock(mutex_);
    step_wanted_ = true;
  }
  wake_.Signal();
}

absl::Status Session::Run(Connection& connection) {
  if (deadline_is_for_start) deadline.time = TimePoint::max();
  const auto check = [this, began = Clock::now()] {
    const TimePoint now = Clock::now();
    return rules_.check_time(now - began, now - idle_since_.value_or(now));
  };
  const Supervision supervision(connection, check);
  ++rules_.open_sessions;
  absl::Status status = RunSteps(connection);
  --rules_.open_sessions;
  owner_.LeaveConnection();
  return status;
}

absl::Status Session::RunSteps(Connection& connection) {
  for (bool first = true;; first = false) {
    ABSL_ASSIGN_OR_RETURN(const Then then, owner_.RunStep(connection));
    if (then == Then::kCommit) return absl::OkStatus();
    if (then == Then::kRollback) {
      rolled_back_on_request_ = true;
      return absl::CancelledError();
    }
    if (first) {
      ABSL_RETURN_IF_ERROR(rules_.may_stay_open(*this));
    }
    ABSL_RETURN_IF_ERROR(rules_.before_reply(connection));
    owner_.StepDone();
    ABSL_RETURN_IF_ERROR(then == Then::kContinue ? AwaitStep(connection)
                                                 : connection.CheckSupervision());
  }
}

absl::Status Session::AwaitStep(Connection& connection) {
  idle_since_ = Clock::now();
  idle_.store(true, std::memory_order_relaxed);
  BusyPoll(connection.settings().busy_poll, [this] { return step_wanted_.load(); });
  while (idle_since_) {
    {
      absl::MutexLock lock(mutex_);
      if (!step_wanted_) wake_.WaitWithTimeout(&mutex_, absl::FromChrono(kTick));
      if (step_wanted_.exchange(false)) idle_since_.reset();
    }
    ABSL_RETURN_IF_ERROR(connection.CheckSupervision());
  }
  idle_.store(false, std::memory_order_relaxed);
  return absl::OkStatus();
}

void Session::Finish(absl::Status status) {
  // A sync that the session's last reply depends on can still have failed.
  const bool as_asked = rolled_back_on_request_ && absl::IsCancelled(status);
  owner_.SessionEnded(as_asked ? absl::OkStatus() : std::move(status));
}

}  // namespace inkwell::storage

#pragma once

#include <absl/synchronization/notification.h>

#include <memory>

#include "storage/engine/engine.h"
#include "storage/sql/transact.h"
#include "tests/faults/ledger.h"
#include "tests/faults/machine.h"

namespace inkwell::test {

// A caller's end of one request: a job, or else the owner of a session.
class Caller final : public storage::Job, public storage::Session::Owner {
 public:
  Caller(storage::Engine& engine, const Request& request)
      : engine_(engine), outcome_{&request, machine::EventCount()} {
    exclusive = request.access != Request::Access::kGrouped;
    may_change_schema = request.access == Request::Access::kExclusive;
    outside_transaction = request.access == Request::Access::kOutsideTransaction;
  }

  void BeginSession() {
    session_ = engine_.Begin(storage::Engine::Side::kWrite, *this, {});
    has_session_.Notify();
  }

  bool answered() const { return answered_.HasBeenNotified(); }
  const Outcome& Await() {
    answered_.WaitForNotification();
    return outcome_;
  }

  absl::Status Run(storage::Connection& connection) override {
    return outcome_.request->run(engine_, connection);
  }
  void Finish(absl::Status status) override {
    outcome_.answered_at = machine::EventCount();
    outcome_.status = std::move(status);
    answered_.Notify();
  }

  absl::StatusOr<storage::Session::Then> RunStep(storage::Connection& connection) override {
    const auto& transcript = outcome_.request->transcript;
    v1::TransactResponse response;
    ABSL_RETURN_IF_ERROR(transaction_.Run(connection, transcript[steps_done_], response));
    return ++steps_done_ == transcript.size() ? storage::Session::Then::kCommit
                                              : storage::Session::Then::kContinue;
  }
  void StepDone() override {
    has_session_.WaitForNotification();
    session_->Step();
  }
  void SessionEnded(absl::Status status) override { Finish(std::move(status)); }

 private:
  storage::Engine& engine_;
  Outcome outcome_;
  absl::Notification answered_;
  storage::InteractiveTransaction transaction_;
  size_t steps_done_ = 0;
  std::unique_ptr<storage::Session> session_;
  absl::Notification has_session_;
};

}  // namespace inkwell::test

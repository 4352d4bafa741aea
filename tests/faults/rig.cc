#include "tests/faults/rig.h"

#include <absl/synchronization/notification.h>
#include <spdlog/spdlog.h>

#include <list>

#include "storage/sql/transact.h"
#include "tests/faults/machine.h"

namespace inkwell::test {
namespace {

using storage::Connection;
using storage::Engine;
using storage::Session;

constexpr std::string_view kDatabaseName = "test.db";

// A caller's end of one request: a job, or else the owner of a session.
class Caller final : public storage::Job, public Session::Owner {
 public:
  Caller(Engine& engine, const Request& request)
      : engine_(engine), outcome_{&request, machine::EventCount()} {
    exclusive = request.access != Request::Access::kGrouped;
    may_change_schema = request.access == Request::Access::kExclusive;
    outside_transaction = request.access == Request::Access::kOutsideTransaction;
  }

  void BeginSession() {
    session_ = engine_.Begin(Engine::Side::kWrite, *this, {});
    has_session_.Notify();
  }

  const Outcome& Await() {
    answered_.WaitForNotification();
    return outcome_;
  }

  absl::Status Run(Connection& connection) override {
    return outcome_.request->run(engine_, connection);
  }
  void Finish(absl::Status status) override {
    outcome_.answered_at = machine::EventCount();
    outcome_.status = std::move(status);
    answered_.Notify();
  }

  absl::StatusOr<Session::Then> RunStep(Connection& connection) override {
    const auto& transcript = outcome_.request->transcript;
    v1::TransactResponse response;
    ABSL_RETURN_IF_ERROR(transaction_.Run(connection, transcript[steps_done_], response));
    return ++steps_done_ == transcript.size() ? Session::Then::kCommit : Session::Then::kContinue;
  }
  void StepDone() override {
    has_session_.WaitForNotification();
    session_->Step();
  }
  void SessionEnded(absl::Status status) override { Finish(std::move(status)); }

 private:
  Engine& engine_;
  Outcome outcome_;
  absl::Notification answered_;
  storage::InteractiveTransaction transaction_;
  size_t steps_done_ = 0;
  std::unique_ptr<Session> session_;
  absl::Notification has_session_;
};

absl::Status RunOn(Engine& engine, Engine::Side side, decltype(Request::run) run) {
  const Request request{.run = std::move(run)};
  Caller caller(engine, request);
  engine.Submit(side, &caller);
  return caller.Await().status;
}

absl::StatusOr<Marks> MarksOf(Engine& engine) {
  absl::StatusOr<Marks> marks;
  ABSL_RETURN_IF_ERROR(RunOn(engine, Engine::Side::kRead, [&](Engine&, Connection& connection) {
    marks = ReadMarks(connection);
    return marks.status();
  }));
  return marks;
}

absl::StatusOr<Marks> Recover(const TempDirectory& directory) {
  ABSL_ASSIGN_OR_RETURN(const auto engine, Engine::Open(directory.File(kDatabaseName), {}));
  const auto check = [](Engine&, Connection& connection) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const auto finding, connection.QueryText("PRAGMA integrity_check"));
    return finding == "ok" ? absl::OkStatus() : absl::DataLossError(finding);
  };
  ABSL_RETURN_IF_ERROR(RunOn(*engine, Engine::Side::kRead, check));
  return MarksOf(*engine);
}

}  // namespace

Rig::Rig(const RigOptions& options, Disk disk, Ledger earlier)
    : options_(options), disk_(std::move(disk)), ledger_(std::move(earlier)) {
  spdlog::set_level(spdlog::level::off);
  machine::Install();
  disk_.SaveCached(directory_.path());
  machine::Record(directory_.path());
}

absl::Status Rig::Open() {
  const storage::Settings settings{.durability = options_.durability,
                                   .max_wal_size = options_.max_wal_size};
  ABSL_ASSIGN_OR_RETURN(engine_, Engine::Open(directory_.File(kDatabaseName), settings));
  return RunOn(*engine_, Engine::Side::kWrite, [&](Engine&, Connection& connection) {
    return connection.Run(absl::StrCat("PRAGMA cache_size = ", options_.writer_cache_pages))
        .status();
  });
}

Ledger Rig::Submit(const std::vector<const Request*>& requests) {
  std::list<Caller> callers;
  std::vector<storage::Job*> group;
  for (const Request* request : requests) {
    Caller& caller = callers.emplace_back(*engine_, *request);
    if (request->access == Request::Access::kInteractive) {
      engine_->Write(std::exchange(group, {}));
      caller.BeginSession();
    } else {
      group.push_back(&caller);
    }
  }
  engine_->Write(group);
  Ledger outcomes;
  for (Caller& caller : callers) outcomes.push_back(caller.Await());
  return outcomes;
}

std::vector<absl::Status> Rig::Run(const Step& step) {
  std::vector<absl::Status> surprises;
  if (step.kind != Step::Kind::kWrite) {
    if (step.kind == Step::Kind::kRestart) Close();
    const absl::Status status = is_open() ? AuditLive() : Open();
    if (!status.ok()) surprises.push_back(status);
    return surprises;
  }
  std::vector<const Request*> requests;
  requests.reserve(step.requests.size());
  for (const Request& request : step.requests) requests.push_back(&request);
  for (const Outcome& outcome : Submit(requests)) {
    ledger_.push_back(outcome);
    if (!outcome.AsPlanned()) surprises.push_back(outcome.status);
  }
  return surprises;
}

absl::Status Rig::RunAside(const Request& request) { return Submit({&request})[0].status; }

absl::Status Rig::RetryFailures() {
  ABSL_ASSIGN_OR_RETURN(const Marks marks, Read());
  std::vector<const Request*> failed;
  std::erase_if(ledger_, [&](const Outcome& outcome) {
    if (outcome.AsPlanned() || marks.contains(outcome.request->witness)) return false;
    failed.push_back(outcome.request);
    return true;
  });
  for (const Outcome& outcome : Submit(failed)) {
    ledger_.push_back(outcome);
    if (!outcome.AsPlanned()) return absl::InternalError("a retry: " + outcome.status.ToString());
  }
  return absl::OkStatus();
}

absl::StatusOr<Marks> Rig::Read() { return MarksOf(*engine_); }

absl::Status Rig::AuditLive() {
  ABSL_ASSIGN_OR_RETURN(const Marks marks, Read());
  return Audit(marks, ledger_, Promise::kAcknowledged);
}

const Disk& Rig::disk() {
  for (const DiskEvent& event : machine::EventsFrom(events_applied_)) {
    disk_.Apply(event);
    ++events_applied_;
  }
  return disk_;
}

absl::StatusOr<Marks> RecoverFromKill(const Disk& disk) {
  const TempDirectory directory;
  disk.SaveCached(directory.path());
  return Recover(directory);
}

absl::StatusOr<Marks> RecoverFromPowerLoss(const Disk& disk, Random& random) {
  const TempDirectory directory;
  disk.SaveAfterPowerLoss(directory.path(), random);
  return Recover(directory);
}

}  // namespace inkwell::test

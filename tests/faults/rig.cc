#include "tests/faults/rig.h"

#include <spdlog/spdlog.h>

#include <list>
#include <map>
#include <thread>

#include "tests/faults/caller.h"
#include "tests/faults/machine.h"

namespace inkwell::test {
namespace {

using storage::Connection;
using storage::Engine;

constexpr std::string_view kDatabaseName = "test.db";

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

// Reads again and again, in the pool and on a quick reader, and notes when it first saw each mark.
class Onlooker {
 public:
  explicit Onlooker(Engine& engine)
      : engine_(engine), thread_([this](const std::stop_token& stop) { Watch(stop); }) {}

  // A write that was shown counts as acknowledged from then on.
  void Amend(Ledger& outcomes) {
    thread_ = {};
    for (Outcome& outcome : outcomes) {
      const auto shown = shown_at_.find(outcome.request->witness);
      if (shown != shown_at_.end())
        outcome.answered_at = std::min(outcome.answered_at, shown->second);
    }
  }

 private:
  void Watch(const std::stop_token& stop) {
    const std::unique_ptr<storage::QuickReader> quick = *engine_.NewQuickReader(storage::kMiB);
    while (!stop.stop_requested()) {
      Note(MarksOf(engine_).value_or(Marks()));
      Note(LatestNote(*quick));
    }
  }

  static Marks LatestNote(storage::QuickReader& quick) {
    const storage::QuickReader::Scope snapshot(quick);
    std::string mark;
    const auto outcome = quick.TryRead([&](Connection& connection) -> absl::Status {
      ABSL_ASSIGN_OR_RETURN(mark, connection.QueryText("SELECT 'note ' || max(id) FROM note"));
      return absl::OkStatus();
    });
    return outcome && outcome->ok() && !mark.empty() ? Marks{{mark, 1}} : Marks();
  }

  void Note(const Marks& marks) {
    const size_t now = machine::EventCount();
    for (const auto& [name, amount] : marks) shown_at_.emplace(name, now);
  }

  Engine& engine_;
  std::map<std::string, size_t> shown_at_;
  std::jthread thread_;
};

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
  machine::Record(directory_.path(), options_.sync_time);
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
  std::optional<Onlooker> onlooker;
  if (options_.watched && requests.size() > 1) onlooker.emplace(*engine_);
  Ledger outcomes = Submit(requests);
  if (onlooker) onlooker->Amend(outcomes);
  for (const Outcome& outcome : outcomes) {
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

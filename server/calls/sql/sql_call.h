#pragma once

#include <absl/functional/any_invocable.h>

#include <string>

#include "server/calls/call_job.h"
#include "server/calls/sql/open_session.h"
#include "storage/sessions/sql_script.h"
#include "storage/sqlite/statement_totals.h"

namespace inkwell::server {

// One request of a SQL session. Outside a transaction each statement goes the way of an Execute:
// to the loop's quick reader, or into a group of the writer as this job. From BEGIN on, an
// OpenSession runs them. Failures go into the response, after the results before them.
class SqlCall final : public CallJob {
 public:
  // The messages must outlive it, and `response` is on an arena. Set `deadline` and `bytes` next.
  SqlCall(OpenSessions& sessions, const v1::SqlRequest& request, v1::SqlResponse& response);

  // Says whether the response is complete. If not, `on_done` is called once it is, from a posted
  // task, and may destroy this. Call it in a scope of the loop's quick reader.
  bool Start(absl::AnyInvocable<void()> on_done);

  // Stops the running statement, and rolls back the transaction that it is in.
  void Cancel();

  // For the OpenSession. The first three are for the engine's thread too.
  storage::SqlScript& script() { return script_; }
  storage::CountedRuns& counted_runs() { return counted_runs_; }
  absl::Status CheckLimits();
  // Charges the response, whose packed rows are not on its arena.
  void CountPage();
  void OnStepDone();
  void OnSessionEnded(const absl::Status& status, bool took_request);
  static storage::JobDescription DescribeSql(const Call& stream, std::string_view sql);

 private:
  // Where a statement has gone.
  enum class Progress { kSettled, kElsewhere };

  absl::Status Run(storage::Connection& connection) override;
  void OnFinished(const absl::Status& status) override;
  storage::JobDescription Describe() const override { return DescribeSql(call(), script_.text()); }

  Progress Rejoin();
  void NoteLoss(const absl::Status& cause);
  bool RunStatements();
  void FailStatement(const absl::Status& status);
  void GoOn();
  Progress GoOnLater(Loop::When when);
  absl::StatusOr<Progress> RunInFailedTransaction();
  absl::StatusOr<Progress> RunOutsideTransaction();
  absl::StatusOr<Progress> RunAlone();
  absl::Status RunOnce(storage::Connection& connection);
  absl::StatusOr<bool> NeedsWriter();
  absl::StatusOr<Progress> Open(OpenSession::Kind kind);

  OpenSessions& sessions_;
  storage::SqlScript script_;
  const google::protobuf::Arena& arena_;
  const size_t arena_before_;
  Charge results_charge_;
  storage::CountedRuns counted_runs_;  // Of the statement that runs alone.
  absl::AnyInvocable<void()> on_done_;
  OpenSession* open_ = nullptr;  // While it has the script.
  absl::Status loss_;            // Why the transaction has failed, if that is known.
};

}  // namespace inkwell::server

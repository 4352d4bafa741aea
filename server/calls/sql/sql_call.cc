#include "server/calls/sql/sql_call.h"

#include <sqlite3.h>

#include "storage/sqlite/sql_tokens.h"

namespace inkwell::server {
namespace {

using storage::Control;
using Side = storage::Engine::Side;

constexpr ErrorKind kTransactionFailed{absl::StatusCode::kAborted, "TRANSACTION_FAILED"};

// After this many, other calls on the loop get a turn.
constexpr int kStatementsInATurn = 32;

}  // namespace

SqlCall::SqlCall(OpenSessions& sessions, const v1::SqlRequest& request, v1::SqlResponse& response)
    : CallJob(sessions.stream()),
      sessions_(sessions),
      script_(request, response, call().engine().settings()),
      arena_(*response.GetArena()),
      arena_before_(arena_.SpaceAllocated()),
      results_charge_(call().loop().limits()) {
  may_change_schema = call().role() == Role::kAdmin;
}

bool SqlCall::Start(absl::AnyInvocable<void()> on_done) {
  on_done_ = std::move(on_done);
  return Rejoin() == Progress::kSettled && RunStatements();
}

// The client keeps the state, so none of it is taken on trust that could give it more rights.
SqlCall::Progress SqlCall::Rejoin() {
  v1::SqlState& state = script_.state();
  if (state.foreign_keys_off()) {
    absl::Status permitted = Permit(call().role(), Role::kAdmin, "PRAGMA foreign_keys=OFF");
    if (!permitted.ok()) {
      script_.Fail(permitted);
      return Progress::kSettled;
    }
  }
  const bool had_nothing_open = state.handle() == 0 && !script_.in_result() &&
                                state.transaction() == v1::SqlState::TRANSACTION_UNSPECIFIED;
  if (had_nothing_open) return Progress::kSettled;
  OpenSession* const open = sessions_.Find(state.handle());
  if (open != nullptr && open->busy()) {
    script_.Fail(storage::kInvalidRequest("the session's last request has not been answered yet"));
    return Progress::kSettled;
  }
  const bool is_one_read = open != nullptr && open->kind() == OpenSession::Kind::kOneRead;
  if (open != nullptr && !open->lost() &&
      (is_one_read ? script_.in_result()
                   : state.transaction() != v1::SqlState::TRANSACTION_FAILED)) {
    open_ = open;
    open_->Step(*this);
    return Progress::kElsewhere;
  }
  absl::Status cause;
  if (open != nullptr) {
    cause = open->lost().value_or(absl::OkStatus());
    sessions_.Abandon(*open);
  } else if (state.transaction() != v1::SqlState::TRANSACTION_FAILED) {
    cause = storage::kNotCommitted("the connection to the daemon was lost");
  }
  NoteLoss(cause);
  return Progress::kSettled;
}

// What the session had open is gone, if it had anything.
void SqlCall::NoteLoss(const absl::Status& cause) {
  v1::SqlState& state = script_.state();
  loss_ = cause;
  state.clear_handle();
  if (state.transaction() != v1::SqlState::TRANSACTION_UNSPECIFIED) {
    state.set_transaction(v1::SqlState::TRANSACTION_FAILED);
  }
  if (script_.in_result()) {
    script_.Fail(cause.ok() ? storage::kInvalidRequest("there are no more rows to resume") : cause);
  }
}

bool SqlCall::RunStatements() {
  for (int count = 0; script_.Ready(); ++count) {
    if (count == kStatementsInATurn) {
      GoOnLater(Loop::When::kAfterOthers);
      return false;
    }
    const bool failed = script_.state().transaction() == v1::SqlState::TRANSACTION_FAILED;
    const absl::StatusOr<Progress> progress =
        failed ? RunInFailedTransaction() : RunOutsideTransaction();
    if (progress.ok()) {
      if (*progress == Progress::kElsewhere) return false;
      continue;
    }
    FailStatement(progress.status());
  }
  script_.Conclude();
  return true;
}

// After a BEGIN that failed, the statements that were meant for its transaction must not each
// commit alone.
void SqlCall::FailStatement(const absl::Status& status) {
  script_.Fail(status);
  if (script_.control().begins()) script_.state().set_transaction(v1::SqlState::TRANSACTION_FAILED);
}

void SqlCall::GoOn() {
  bool done = false;
  {
    const storage::QuickReader::Scope snapshot(call().loop().reader());
    const absl::Status status = Check(storage::Clock::now());
    if (!status.ok() && script_.Ready()) FailStatement(status);
    done = RunStatements();
  }
  if (done) std::exchange(on_done_, nullptr)();
}

SqlCall::Progress SqlCall::GoOnLater(Loop::When when) {
  call().loop().Defer(when, [this, when, hold = Call::Hold(call())] {
    if (when == Loop::When::kAfterOthers) return GoOn();
    GoOnLater(Loop::When::kAfterOthers);
  });
  return Progress::kElsewhere;
}

absl::StatusOr<SqlCall::Progress> SqlCall::RunInFailedTransaction() {
  const Control& control = script_.control();
  if (control.kind == Control::Kind::kRollback && control.mistake.ok()) {
    script_.state().clear_transaction();
    script_.MoveOn();
    return Progress::kSettled;
  }
  const absl::Status refusal =
      kTransactionFailed("the transaction has ended, and no statement runs until ROLLBACK",
                         loss_.ok() ? "" : ": ", ToError(loss_).message());
  return loss_.ok() ? refusal : WithMetadata(refusal, "cause", ToError(loss_).reason());
}

absl::StatusOr<SqlCall::Progress> SqlCall::RunOutsideTransaction() {
  const Control& control = script_.control();
  ABSL_RETURN_IF_ERROR(control.mistake);
  if (call().loop().draining()) return storage::ShuttingDown();
  switch (control.kind) {
    case Control::Kind::kNone:
      return RunAlone();
    case Control::Kind::kBegin:
    case Control::Kind::kSavepoint:
      ABSL_RETURN_IF_ERROR(Permit(call().role(), Role::kWrite, "a write transaction"));
      return Open(OpenSession::Kind::kWrite);
    case Control::Kind::kBeginRead:
      return Open(OpenSession::Kind::kRead);
    default:
      break;
  }
  if (!control.is_setting())
    return storage::kInvalidSql.With("no transaction is open", SQLITE_ERROR);
  if (control.kind == Control::Kind::kForeignKeys && control.value == false) {
    ABSL_RETURN_IF_ERROR(Permit(call().role(), Role::kAdmin, "PRAGMA foreign_keys=OFF"));
  }
  script_.RunSetting();
  return Progress::kSettled;
}

absl::StatusOr<SqlCall::Progress> SqlCall::RunAlone() {
  counted_runs_ = {};
  ABSL_ASSIGN_OR_RETURN(const bool needs_writer, NeedsWriter());
  if (needs_writer) {
    ABSL_RETURN_IF_ERROR(Permit(call().role(), Role::kWrite, "writing"));
    if (!call().engine().CheckRoom(Side::kWrite, bytes).ok()) {
      return GoOnLater(Loop::When::kAfterPause);
    }
    call().engine().Submit(Side::kWrite, HandOver());
    return Progress::kElsewhere;
  }
  std::optional<absl::Status> outcome;
  if (script_.text().size() <= kSmallMessage) {
    outcome = call().loop().reader().TryRead(
        [this](storage::Connection& connection) { return RunOnce(connection); });
  }
  if (!outcome) return Open(OpenSession::Kind::kOneRead);
  ABSL_RETURN_IF_ERROR(*outcome);
  script_.MoveOn();
  return Progress::kSettled;
}

// The writer can run anything, so it gets what the loop cannot judge at once.
absl::StatusOr<bool> SqlCall::NeedsWriter() {
  bool writes = false;
  std::optional<absl::Status> compiled;
  if (script_.text().size() <= kSmallMessage) {
    compiled = call().loop().reader().TryCompile([&](storage::Connection& connection) {
      const absl::StatusOr<storage::Source> source = script_.Compile(connection);
      writes = source.ok() && source->statement.traits().writes;
      return source.status();
    });
  }
  if (!compiled) {
    return call().role() >= Role::kWrite && !call().engine().settings().read_only &&
           !storage::SqlTokens(script_.text()).Accept("SELECT");
  }
  // With its keys enforced, a child cannot be compiled before its parent exists.
  if (!compiled->ok() && script_.state().foreign_keys_off()) return true;
  ABSL_RETURN_IF_ERROR(*compiled);
  return writes;
}

absl::StatusOr<SqlCall::Progress> SqlCall::Open(OpenSession::Kind kind) {
  const Side side = kind == OpenSession::Kind::kWrite ? Side::kWrite : Side::kRead;
  if (!call().engine().CheckRoom(side, bytes).ok()) return GoOnLater(Loop::When::kAfterPause);
  open_ = &sessions_.Add(kind);
  script_.state().set_handle(open_->handle());
  open_->Begin(*this);
  return Progress::kElsewhere;
}

absl::Status SqlCall::Run(storage::Connection& connection) {
  const auto charge_results = [this] { return CheckLimits(); };
  const storage::Supervision supervision(connection, charge_results);
  return RunOnce(connection);
}

absl::Status SqlCall::RunOnce(storage::Connection& connection) {
  const storage::CountedRuns::Attempt attempt(counted_runs_);
  return storage::RunAlone(connection, script_);
}

absl::Status SqlCall::CheckLimits() {
  ABSL_RETURN_IF_ERROR(Check(storage::Clock::now()));
  return results_charge_.TrySet(arena_.SpaceAllocated() - arena_before_);
}

void SqlCall::CountPage() {
  results_charge_.Set(arena_.SpaceAllocated() - arena_before_ + script_.kept_bytes());
}

void SqlCall::OnFinished(const absl::Status& status) {
  status.ok() ? script_.MoveOn() : script_.Fail(status);
  GoOn();
}

void SqlCall::OnStepDone() {
  open_ = nullptr;
  script_.Conclude();
  std::exchange(on_done_, nullptr)();
}

void SqlCall::OnSessionEnded(const absl::Status& status, bool took_request) {
  const OpenSession::Kind kind = std::exchange(open_, nullptr)->kind();
  const bool was_transaction = kind != OpenSession::Kind::kOneRead;
  v1::SqlState& state = script_.state();
  state.clear_handle();
  if (!took_request) {
    NoteLoss(status);
  } else if (!status.ok()) {
    // What was read may show a commit whose sync has failed.
    if (kind != OpenSession::Kind::kWrite && storage::kIoError.Is(status)) script_.DropResults();
    script_.Fail(status);
    if (was_transaction) state.set_transaction(v1::SqlState::TRANSACTION_FAILED);
  } else if (was_transaction) {
    state.clear_transaction();
    script_.MoveOn();
  }
  GoOn();
}

void SqlCall::Cancel() {
  Stop(kCancelled);
  if (open_ != nullptr) open_->Stop(kCancelled);
}

storage::JobDescription SqlCall::DescribeSql(const Call& stream, std::string_view sql) {
  storage::JobDescription description =
      stream.DescribeJob({{std::string(sql.substr(0, storage::kDescribedSqlSize))}});
  description.method = kSqlMethodName;
  return description;
}

}  // namespace inkwell::server

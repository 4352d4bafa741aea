#include "storage/sessions/sql_transaction.h"

#include <sqlite3.h>

#include "storage/schema/removal.h"

namespace inkwell::storage {

// SQLite would end it at the commit, but keep the statements that it has compiled for it.
SqlTransaction::Deferral::~Deferral() {
  connection.Control("PRAGMA defer_foreign_keys = OFF").IgnoreError();
}

absl::Status SqlTransaction::TakeRequest(SqlScript& script) {
  if (!running_) {
    if (script.in_result()) script.Fail(kInvalidRequest("there are no more rows to resume"));
    return absl::OkStatus();
  }
  const bool resumes = script.in_result();
  absl::StatusOr<bool> ended = true;
  if (resumes) {
    ended = running_->Resume(script);
  } else if (absl::Status dropped = running_->Drop(script); !dropped.ok()) {
    ended = dropped;
  }
  if (ended.value_or(true)) {
    if (absl::Status status = EndStatement(ended.status()); !status.ok()) {
      return Survive(script, status);
    }
  }
  script.KeepRows();
  return absl::OkStatus();
}

absl::StatusOr<SqlTransaction::Then> SqlTransaction::RunStatement(SqlScript& script) {
  if (!std::exchange(begun_, true) && script.control().begins()) {
    ABSL_RETURN_IF_ERROR(Begin(script));
    return Then::kStayOpen;
  }
  absl::Status status = script.control().mistake;
  if (status.ok() && script.control().kind != Control::Kind::kNone) {
    const absl::StatusOr<Then> then = RunControl(script);
    if (then.ok()) return then;
    status = then.status();
  } else if (status.ok()) {
    const absl::StatusOr<bool> ended = StartStatement(script);
    if (ended.value_or(true)) status = EndStatement(ended.status());
    if (status.ok()) script.MoveOn();
  }
  ABSL_RETURN_IF_ERROR(Survive(script, status));
  return Then::kStayOpen;
}

absl::Status SqlTransaction::Begin(SqlScript& script) {
  v1::SqlState& state = script.state();
  if (connection_.read_only()) {  // The first read fixes the snapshot.
    ABSL_RETURN_IF_ERROR(connection_.Run("PRAGMA schema_version").status());
  } else if (state.foreign_keys_off()) {
    ABSL_RETURN_IF_ERROR(keys_.DeferChecks());
    compares_all_keys_ = true;
    unenforced_.emplace(connection_);
  } else if (state.defer_foreign_keys()) {
    ABSL_RETURN_IF_ERROR(DeferChecks());
  }
  began_by_savepoint_ = script.control().kind == Control::Kind::kSavepoint;
  if (began_by_savepoint_) {
    ABSL_RETURN_IF_ERROR(savepoints_.Open(script.control().savepoint));
  }
  state.set_transaction(connection_.read_only() ? v1::SqlState::TRANSACTION_READ
                                                : v1::SqlState::TRANSACTION_WRITE);
  script.MoveOn();
  return absl::OkStatus();
}

absl::StatusOr<SqlTransaction::Then> SqlTransaction::RunControl(SqlScript& script) {
  using enum Control::Kind;
  const Control& control = script.control();
  size_t depth = 0;
  if (control.kind == kRelease || control.kind == kRollbackTo) {
    ABSL_ASSIGN_OR_RETURN(depth, savepoints_.DepthOf(control.savepoint));
  }
  if (control.kind == kRollback) return Then::kRollback;
  if (control.kind == kCommit || (control.kind == kRelease && depth == 0 && began_by_savepoint_)) {
    ABSL_RETURN_IF_ERROR(CheckKeys());
    return Then::kCommit;
  }
  if (control.kind == kBegin || control.kind == kBeginRead) {
    return kInvalidSql.With(
        "cannot start a transaction within a transaction; use SAVEPOINT to nest", SQLITE_ERROR);
  }
  if (control.kind == kLoad) {
    if (!unenforced_ || loading_) {  // Only an admin's transaction can be without foreign keys.
      return kForbiddenSql(
          "PRAGMA inkwell_load is for once in a transaction with foreign_keys=OFF");
    }
    ABSL_ASSIGN_OR_RETURN(loading_, Loading::Begin(connection_));
    script.MoveOn();
    return Then::kStayOpen;
  }
  if (control.is_setting()) {
    if (control.kind == kDeferForeignKeys && control.value == true) {
      ABSL_RETURN_IF_ERROR(DeferChecks());
    }
    script.RunSetting();
    return Then::kStayOpen;
  }
  ABSL_RETURN_IF_ERROR(control.kind == kSavepoint ? savepoints_.Open(control.savepoint)
                       : control.kind == kRelease ? savepoints_.ReleaseFrom(depth)
                                                  : savepoints_.RollBackTo(depth));
  script.MoveOn();
  return Then::kStayOpen;
}

absl::StatusOr<bool> SqlTransaction::StartStatement(SqlScript& script) {
  ABSL_ASSIGN_OR_RETURN(Source source, script.Compile(connection_));
  const Traits& traits = source.statement.traits();
  // SQLite undoes a step that fails, but our own checks come after the step.
  if (traits.writes && !connection_.read_only()) {
    if (traits.changes_schema) {
      ABSL_RETURN_IF_ERROR(KeepChecksDeferred(source.statement.sql()));
    }
    ABSL_RETURN_IF_ERROR(connection_.Control("SAVEPOINT statement"));
    before_statement_ = keys_.mark();
  }
  return running_.emplace(connection_, keys_)
      .Start(script, std::move(source), script.room(), /*may_pause=*/true);
}

absl::Status SqlTransaction::EndStatement(const absl::Status& status) {
  running_.reset();
  const std::optional<ForeignKeyGuard::Mark> before = std::exchange(before_statement_, {});
  if (!before || !connection_.in_transaction()) return status;
  absl::Status ended;
  if (!status.ok()) {
    keys_.RollBackTo(*before);
    ended = connection_.Control("ROLLBACK TO statement");
  }
  if (ended.ok()) ended = connection_.Control("RELEASE statement");
  if (!ended.ok()) connection_.Rollback();
  return status.ok() ? ended : status;
}

absl::Status SqlTransaction::DeferChecks() {
  if (connection_.read_only() || deferral_ || compares_all_keys_) return absl::OkStatus();
  // After a drop, SQLite's count of broken keys no longer vouches for any of them.
  if (keys_.comparing()) {
    ABSL_RETURN_IF_ERROR(keys_.DeferChecks());
    compares_all_keys_ = true;
    return absl::OkStatus();
  }
  deferral_.emplace(connection_);
  return connection_.Control("PRAGMA defer_foreign_keys = ON");
}

// From a table's drop on the guard must judge every key, and it takes their present faults for old.
absl::Status SqlTransaction::KeepChecksDeferred(std::string_view ddl) {
  const std::optional<Removal> removal = RemovalBy(ddl);
  if (!deferral_ || compares_all_keys_ || !removal || !removal->drops_table()) {
    return absl::OkStatus();
  }
  ABSL_RETURN_IF_ERROR(WithContext(connection_.CheckDeferredKeys(),
                                   "a table cannot be dropped while a deferred key is broken"));
  ABSL_RETURN_IF_ERROR(keys_.DeferChecks());
  compares_all_keys_ = true;
  return absl::OkStatus();
}

absl::Status SqlTransaction::CheckKeys() {
  ABSL_RETURN_IF_ERROR(keys_.Finish());
  return connection_.CheckDeferredKeys();
}

absl::Status SqlTransaction::Survive(SqlScript& script, const absl::Status& failure) {
  if (failure.ok()) return absl::OkStatus();
  if (!connection_.in_transaction()) return failure;
  ABSL_RETURN_IF_ERROR(connection_.CheckSupervision());
  script.Fail(failure);
  return absl::OkStatus();
}

}  // namespace inkwell::storage

#include "storage/sqlite/connection.h"

#include <sqlite3.h>

#include <cerrno>
#include <thread>
#include <utility>

#include "storage/exact/exact_sql.h"
#include "storage/functions/common_sql.h"
#include "storage/hooks/immutable_file.h"
#include "storage/hooks/sql_memory.h"
#include "storage/hooks/wal_file.h"
#include "storage/sqlite/profile.h"
#include "storage/sqlite/request_counters.h"
#include "storage/sqlite/result_code.h"
#include "storage/sqlite/row_feed.h"

namespace inkwell::storage {
namespace {

constexpr int kStepsBetweenChecks = 500;
constexpr int kBriefStepsBetweenChecks = 32;  // One step can be a function over a large value.
constexpr size_t kBriefValueSize = 64 * kKiB;
constexpr int kUnsupervisedLockAttempts = 5000;  // A millisecond each.

}  // namespace

Connection::Connection(const Settings& settings, Mode mode)
    : settings_(settings), mode_(mode), handle_(nullptr, sqlite3_close_v2) {}

Connection::~Connection() = default;

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(const std::string& path,
                                                             const Settings& settings,
                                                             Options options) {
  std::unique_ptr<Connection> connection(new Connection(settings, options.mode));
  ABSL_RETURN_IF_ERROR(connection->Connect(path.c_str()));
  ABSL_RETURN_IF_ERROR(ApplyProfile(*connection, options.cache_size));
  return connection;
}

absl::StatusOr<std::unique_ptr<Connection>> Connection::OpenScratch(const Settings& settings) {
  std::unique_ptr<Connection> connection(new Connection(settings, Mode::kReadWrite));
  ABSL_RETURN_IF_ERROR(connection->Connect(":memory:"));
  return connection;
}

absl::Status Connection::Connect(const char* path) {
  ABSL_RETURN_IF_ERROR(InitializeSqlite(settings_));
  if (settings_.read_only) RegisterImmutableFiles();
  sqlite3* opened = nullptr;
  const int code =
      sqlite3_open_v2(path, &opened,
                      (read_only() ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE) |
                          (settings_.read_only ? SQLITE_OPEN_URI : 0) | SQLITE_OPEN_NOMUTEX |
                          SQLITE_OPEN_PRIVATECACHE | SQLITE_OPEN_EXRESCODE,
                      WalLayerName());
  handle_.reset(opened);
  if (code != SQLITE_OK) return Failure(code);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  // For the stored schema alone; see quoted_strings.h.
  sqlite3_db_config(opened, SQLITE_DBCONFIG_DQS_DML, 1, nullptr);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_DQS_DDL, 1, nullptr);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_FKEY, 1, nullptr);
  // Stock SQLite's limits, so that it can open whatever is created here.
  sqlite3_limit(opened, SQLITE_LIMIT_EXPR_DEPTH, 1000);
  sqlite3_limit(opened, SQLITE_LIMIT_VARIABLE_NUMBER, 32766);
  ApplyLimits();
  sqlite3_set_authorizer(opened, &Authorizer::Callback, &authorizer_);
  sqlite3_busy_handler(opened, &OnBusy, this);
  if (const int added = AddExactSql(opened); added != SQLITE_OK) return Failure(added);
  if (const int added = AddCommonSql(opened); added != SQLITE_OK) return Failure(added);
  if (!read_only()) {
    ABSL_RETURN_IF_ERROR(Local<RowFeed>().Install(*this));
  }
  return Local<RequestCounters>().Install(*this);
}

absl::StatusOr<Statement> Connection::Prepare(std::string_view sql, Trust trust) {
  if (MustRefreshFrozen(trust)) {
    ABSL_RETURN_IF_ERROR(frozen_.Refresh(*this));
  }
  if (schema_noticed_in_ != generation_ && trust == Trust::kUser && request_ != nullptr) {
    ABSL_RETURN_IF_ERROR(NoticeSchemaChange());
  }
  std::shared_ptr<Program> program = cache_.Find(sql, trust);
  if (!program) {
    ABSL_ASSIGN_OR_RETURN(program, Compile(sql, trust));
    // EXPLAIN does not notice a change of schema, and DDL seldom runs twice.
    if (!program->traits.changes_schema && sqlite3_stmt_isexplain(program->handle) == 0) {
      cache_.Add(program);
    }
  }
  if (brief() && program->brief_runs_to_skip > 0) {
    --program->brief_runs_to_skip;
    return kNotBrief();
  }
  if (brief() && program->traits.has_long_steps) return kNotBrief();
  return Statement(*this, std::move(program));
}

absl::StatusOr<Statement> Connection::PrepareAfresh(std::string_view sql, Trust trust) {
  if (MustRefreshFrozen(trust)) {
    ABSL_RETURN_IF_ERROR(frozen_.Refresh(*this));
  }
  ABSL_ASSIGN_OR_RETURN(std::shared_ptr<Program> program, Compile(sql, trust));
  return Statement(*this, std::move(program));
}

absl::StatusOr<Statement> Connection::Query(std::string_view sql,
                                            std::initializer_list<Cell> arguments) {
  ABSL_ASSIGN_OR_RETURN(Statement statement, Prepare(sql, Trust::kInternal));
  int index = 0;
  for (const Cell& argument : arguments) ABSL_RETURN_IF_ERROR(statement.Bind(index++, argument));
  return statement;
}

absl::StatusOr<int64_t> Connection::Run(std::string_view sql,
                                        std::initializer_list<Cell> arguments) {
  ABSL_ASSIGN_OR_RETURN(Statement statement, Query(sql, arguments));
  ABSL_RETURN_IF_ERROR(statement.RunToEnd());
  return sqlite3_changes64(handle());
}

absl::StatusOr<std::string> Connection::QueryText(std::string_view sql,
                                                  std::initializer_list<Cell> arguments) {
  ABSL_ASSIGN_OR_RETURN(Statement statement, Query(sql, arguments));
  ABSL_ASSIGN_OR_RETURN(const bool found, statement.Step());
  std::string text(found ? statement.bytes(0) : "");
  if (found && text.empty()) {
    ABSL_RETURN_IF_ERROR(statement.Step().status());  // It fails if the text found no memory.
  }
  return text;
}

absl::Status Connection::Control(std::string_view sql) {
  if (sql.starts_with("BEGIN")) {
    ++generation_;
    if (!read_only()) frozen_.NoteBegin();
  } else if (sql.starts_with("ROLLBACK")) {
    ForgetDefinitions();
  }
  RenewSqlAllowance(!read_only());
  ABSL_ASSIGN_OR_RETURN(Statement statement, Prepare(sql, Trust::kControl));
  return statement.RunToEnd();
}

void Connection::Rollback() {
  // Once the statement runs, the transaction ends whatever it reports. Getting that far takes a
  // little memory, and nothing else may use the connection before then.
  while (in_transaction() && kOutOfMemory.Is(Control("ROLLBACK"))) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

bool Connection::in_transaction() const { return sqlite3_get_autocommit(handle()) == 0; }

absl::Status Connection::CheckDeferredKeys() const {
  int broken = 0;
  int unused = 0;
  sqlite3_db_status(handle(), SQLITE_DBSTATUS_DEFERRED_FKS, &broken, &unused, 0);
  if (broken == 0) return absl::OkStatus();
  return ConstraintFailure(kConstraintViolation, "deferred FOREIGN KEY constraint failed",
                           SQLITE_CONSTRAINT_FOREIGNKEY);
}

absl::Status Connection::CheckSupervision() {
  for (const Supervision* each = supervision_; each != nullptr; each = each->outer_) {
    ABSL_RETURN_IF_ERROR(each->check_());
  }
  return absl::OkStatus();
}

void Connection::ApplyLimits() {
  const size_t size =
      brief() ? std::min(kBriefValueSize, settings_.max_value_size) : settings_.max_value_size;
  sqlite3_limit(handle(), SQLITE_LIMIT_LENGTH, static_cast<int>(size));
  sqlite3_progress_handler(handle(), brief() ? kBriefStepsBetweenChecks : kStepsBetweenChecks,
                           &OnProgress, this);
}

int Connection::OnProgress(void* self) {
  auto& connection = *static_cast<Connection*>(self);
  if (connection.authorizer_.trust == Trust::kControl) return 0;
  if (connection.brief()) connection.request_->timed_ = true;
  absl::Status status = connection.CheckSupervision();
  if (status.ok()) return 0;
  connection.interruption_ = std::move(status);
  return 1;
}

int Connection::OnBusy(void* self, int attempts) {
  auto& connection = *static_cast<Connection*>(self);
  if (connection.supervision_ == nullptr && attempts >= kUnsupervisedLockAttempts) return 0;
  connection.interruption_ = connection.CheckSupervision();
  if (!connection.interruption_.ok()) return 0;
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return 1;
}

absl::Status Connection::Failure(int code) {
  const int system_error = errno;
  // Virtual tables pass both of these causes on under other result codes.
  absl::Status interruption = std::exchange(interruption_, absl::OkStatus());
  const std::string refusal = std::exchange(authorizer_.refusal, {});
  if (!interruption.ok()) return interruption;
  if (!refusal.empty()) return kForbiddenSql.With(refusal, SQLITE_AUTH);
  if (brief() && code == SQLITE_TOOBIG) return kNotBrief();
  if (code == SQLITE_IOERR_DATA) return ChangedInPlace();
  return StatusOfResultCode(code, sqlite3_errmsg(handle()), system_error, settings_);
}

absl::Status Atomically(Connection& connection, absl::FunctionRef<absl::Status()> work) {
  ABSL_RETURN_IF_ERROR(connection.Control("SAVEPOINT work"));
  absl::Status status = work();
  if (status.ok()) status = connection.Control("RELEASE work");
  if (status.ok() || !connection.in_transaction()) return status;
  if (!connection.Control("ROLLBACK TO work").ok() || !connection.Control("RELEASE work").ok()) {
    connection.Rollback();
  }
  return status;
}

absl::Status Rehearse(Connection& connection, absl::FunctionRef<absl::Status()> work) {
  absl::Status outcome;
  const absl::Status undone = Atomically(connection, [&] {
    outcome = work();
    return absl::AbortedError("only a rehearsal");
  });
  return absl::IsAborted(undone) ? outcome : undone;
}

}  // namespace inkwell::storage

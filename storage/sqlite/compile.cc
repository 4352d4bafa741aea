// The part of Connection that turns SQL text into a Program.
#include <absl/container/flat_hash_set.h>
#include <sqlite3.h>

#include <optional>

#include "storage/sqlite/connection.h"
#include "storage/sqlite/error_position.h"
#include "storage/sqlite/exact_columns.h"
#include "storage/sqlite/pragma_rules.h"
#include "storage/sqlite/quoted_strings.h"

namespace inkwell::storage {
namespace {

// The names of a program's instructions, for what the authorizer is not told.
absl::StatusOr<absl::flat_hash_set<std::string>> Opcodes(Connection& connection,
                                                         sqlite3_stmt* statement) {
  absl::flat_hash_set<std::string> opcodes;
  int code = sqlite3_stmt_explain(statement, 1);
  if (code != SQLITE_OK) return connection.Failure(code);
  while ((code = sqlite3_step(statement)) == SQLITE_ROW) {
    opcodes.emplace(
        absl::NullSafeStringView(reinterpret_cast<const char*>(sqlite3_column_text(statement, 1))));
  }
  if (code != SQLITE_DONE) return connection.Failure(code);
  sqlite3_reset(statement);
  code = sqlite3_stmt_explain(statement, 0);
  if (code != SQLITE_OK) return connection.Failure(code);
  return opcodes;
}

// Whether there is more than blanks, comments and semicolons.
bool HoldsStatement(sqlite3* database, const char* sql) {
  if (*sql == '\0') return false;
  sqlite3_stmt* statement = nullptr;
  const int code = sqlite3_prepare_v2(database, sql, -1, &statement, nullptr);
  sqlite3_finalize(statement);
  return code != SQLITE_OK || statement != nullptr;
}

}  // namespace

absl::StatusOr<std::shared_ptr<Program>> Connection::Compile(std::string_view sql, Trust trust) {
  std::optional<PragmaStandIn> stand_in;
  if (trust == Trust::kUser) {
    if (sql.size() > settings_.max_sql_size) {
      return PastLimit(kSqlTooLarge, absl::StrCat("the SQL has ", sql.size(), " bytes"),
                       "max-sql-size", settings_.max_sql_size);
    }
    if (sql.contains('\0')) return kInvalidSql("the SQL holds a NUL character");
    // Compiling alone does not notice that another connection has changed the schema.
    ABSL_RETURN_IF_ERROR(NoticeSchemaChange());
    if (const std::optional<Pragma> pragma = Pragma::Parse(sql)) {
      ABSL_ASSIGN_OR_RETURN(stand_in, StandInFor(*this, *pragma));
    }
  }
  auto program = std::make_shared<Program>();
  program->sql = sql;
  program->trust = trust;
  authorizer_.trust = trust;
  authorizer_.seen = {};
  authorizer_.updates.clear();
  const std::string& text = stand_in ? stand_in->sql : program->sql;
  const char* tail = nullptr;
  Authorizer::Uses uses;
  if (trust == Trust::kUser) authorizer_.uses = &uses;
  const int code = sqlite3_prepare_v3(handle(), text.c_str(), static_cast<int>(text.size() + 1),
                                      SQLITE_PREPARE_PERSISTENT, &program->handle, &tail);
  authorizer_.uses = nullptr;
  if (code != SQLITE_OK) {
    const absl::Status failure = WithAdviceOnType(Failure(code));
    return trust == Trust::kUser ? WithPosition(failure, sql, sqlite3_error_offset(handle()))
                                 : failure;
  }
  if (program->handle == nullptr) return kInvalidSql("the SQL holds no statement");
  if (HoldsStatement(handle(), tail)) {
    authorizer_.refusal.clear();
    interruption_ = absl::OkStatus();
    return kInvalidSql(
        "the SQL holds more than one statement; send each as a Statement of its own");
  }
  program->updates = authorizer_.updates;
  ABSL_RETURN_IF_ERROR(FindTraits(*program));
  program->traits.hides_columns =
      stand_in ? !stand_in->has_columns : program->traits.changes_schema;
  if (std::exchange(met_quoted_string, false)) {
    program->traits.has_quoted_strings = true;
    ABSL_RETURN_IF_ERROR(CheckQuotedNames(sql));
  }
  if (trust == Trust::kUser) {
    ABSL_RETURN_IF_ERROR(JudgeIfExact(*program, uses));
  }
  program->memory = sql.size() +
                    sqlite3_stmt_status(program->handle, SQLITE_STMTSTATUS_MEMUSED, 0) +
                    sqlite3_column_count(program->handle) * sizeof(ColumnDescription);
  return program;
}

// SQLite would compile a user's program again by itself, but nothing would then judge it anew.
absl::Status Connection::NoticeSchemaChange() {
  if (!schema_probe_) {
    ABSL_ASSIGN_OR_RETURN(schema_probe_,
                          Compile("SELECT 1 FROM sqlite_schema LIMIT 0", Trust::kInternal));
  }
  absl::Status status = Statement(*this, schema_probe_).RunToEnd();
  if (std::exchange(schema_probe_->recompiled, false)) {
    cache_.DropUsersPrograms();
    exact_schema_ = {};
  }
  if (status.ok()) schema_noticed_in_ = generation_;
  return status;
}

absl::Status Connection::CheckQuotedNames(std::string_view sql) {
  if (!sql.contains('"') || loading()) return absl::OkStatus();
  sqlite3_stmt* strict = nullptr;
  const int code = sqlite3_prepare_v2(handle(), WithStrictNames(sql).c_str(), -1, &strict, nullptr);
  sqlite3_finalize(strict);
  met_quoted_string = false;
  return code == SQLITE_OK ? absl::OkStatus() : AsMistypedName(Failure(code));
}

absl::Status Connection::FindTraits(Program& program) {
  if (program.trust == Trust::kControl || sqlite3_stmt_isexplain(program.handle) != 0)
    return absl::OkStatus();
  const Authorizer::Seen seen = authorizer_.seen;
  Traits& traits = program.traits;
  // DROP ... IF EXISTS compiles to a read while there is nothing to drop, and SQLite recompiles it
  // unseen when there is. No real read is without columns.
  const bool has_columns = sqlite3_column_count(program.handle) > 0;
  traits.writes =
      sqlite3_stmt_readonly(program.handle) == 0 || (program.trust == Trust::kUser && !has_columns);
  traits.has_long_steps = seen.has_long_steps;
  const bool unexplained_write = traits.writes && !seen.changes_rows && !seen.changes_schema;
  if (program.trust == Trust::kUser && (unexplained_write || (seen.counts && !traits.writes))) {
    ABSL_ASSIGN_OR_RETURN(const auto opcodes, Opcodes(*this, program.handle));
    if (opcodes.contains("Vacuum")) return kForbiddenSql("VACUUM is not allowed in SQL");
    if (opcodes.contains("JournalMode") && has_columns) traits.writes = false;  // Only asking.
    traits.has_long_steps |= opcodes.contains("Count");
  }
  traits.changes_schema = traits.writes && (seen.changes_schema ||
                                            (unexplained_write && program.trust == Trust::kUser));
  return absl::OkStatus();
}

}  // namespace inkwell::storage

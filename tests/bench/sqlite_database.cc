#include "tests/bench/sqlite_database.h"

#include <absl/cleanup/cleanup.h>

#include "storage/exact/exact_sql.h"

namespace inkwell::bench {

SqliteDatabase::~SqliteDatabase() {
  for (const auto& [sql, statement] : prepared_) sqlite3_finalize(statement);
  sqlite3_close(connection_);
}

absl::Status SqliteDatabase::Open() {
  ABSL_RETURN_IF_ERROR(Checked(
      sqlite3_open_v2(directory_.File("test.db").c_str(), &connection_,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr)));
  ABSL_RETURN_IF_ERROR(Checked(storage::AddExactSql(connection_)));
  return Run(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; "
      "PRAGMA cache_size = -49152");  // KiB, as the daemon's writer has.
}

absl::Status SqliteDatabase::Checked(int code) const {
  if (code == SQLITE_OK) return absl::OkStatus();
  return absl::InternalError(absl::StrCat("SQLite: ", sqlite3_errmsg(connection_)));
}

absl::Status SqliteDatabase::Step(sqlite3_stmt* statement, RowReader read) const {
  while (sqlite3_step(statement) == SQLITE_ROW) read({statement});
  return Checked(sqlite3_reset(statement));
}

absl::Status SqliteDatabase::Run(const std::string& sql) {
  return Checked(sqlite3_exec(connection_, sql.c_str(), nullptr, nullptr, nullptr));
}

absl::StatusOr<int64_t> SqliteDatabase::ReadInteger(const std::string& sql) {
  sqlite3_stmt* statement = nullptr;
  ABSL_RETURN_IF_ERROR(
      Checked(sqlite3_prepare_v2(connection_, sql.c_str(), -1, &statement, nullptr)));
  const absl::Cleanup finalizer = [statement] { sqlite3_finalize(statement); };
  int64_t value = 0;
  ABSL_RETURN_IF_ERROR(Step(statement, [&](SqliteRow row) { value = row.integer(0); }));
  return value;
}

absl::Status SqliteDatabase::Execute(const char* sql, Parameters parameters, RowReader read) {
  sqlite3_stmt*& statement = prepared_[sql];
  if (statement == nullptr) {
    ABSL_RETURN_IF_ERROR(Checked(sqlite3_prepare_v2(connection_, sql, -1, &statement, nullptr)));
  }
  int index = 0;
  for (const auto& parameter : parameters) {
    const auto* text = std::get_if<std::string_view>(&parameter);
    ABSL_RETURN_IF_ERROR(Checked(
        text != nullptr
            ? sqlite3_bind_text(statement, ++index, text->data(), text->size(), SQLITE_STATIC)
            : sqlite3_bind_int64(statement, ++index, std::get<int64_t>(parameter))));
  }
  return Step(statement, read);
}

absl::StatusOr<Sample> SqliteDatabase::RunInGroups(
    int group, Extent extent, const std::function<absl::Status(int64_t)>& operation) {
  const auto transaction = [&](int64_t number) -> absl::Status {
    ABSL_RETURN_IF_ERROR(Execute("BEGIN"));
    for (int i = 0; i < group; ++i) ABSL_RETURN_IF_ERROR(operation(number * group + i));
    return Execute("COMMIT");
  };
  ABSL_ASSIGN_OR_RETURN(Sample sample, InRows(RunInTurn(extent, transaction), group));
  sample.operations *= group;
  return sample;
}

}  // namespace inkwell::bench

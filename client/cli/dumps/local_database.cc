#include "client/cli/dumps/local_database.h"

#include <absl/strings/match.h>
#include <sqlite3.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "base/text.h"
#include "client/cli/text/script_reader.h"
#include "client/cli/text/text_input.h"
#include "storage/exact/exact_sql.h"
#include "storage/functions/common_sql.h"
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::cli {
namespace {

bool IsSqliteFile(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  constexpr char kHeader[] = "SQLite format 3";
  std::string start(sizeof(kHeader), ' ');
  std::ifstream(path).read(start.data(), sizeof(kHeader));
  return start == std::string_view(kHeader, sizeof(kHeader));
}

int StayInsideFile(void*, int action, const char* first, const char*, const char*, const char*) {
  const bool names_folder =
      action == SQLITE_PRAGMA && absl::EndsWithIgnoreCase(first, "_directory");
  return action == SQLITE_ATTACH || names_folder ? SQLITE_DENY : SQLITE_OK;
}

// Those of the sqlite3 shell that only change what it prints.
bool IsHarmlessCommand(std::string_view line) {
  constexpr std::string_view kHarmless[] = {".bail",    ".changes", ".echo",      ".header",
                                            ".headers", ".mode",    ".nullvalue", ".print",
                                            ".schema",  ".tables",  ".timer",     ".width"};
  return std::ranges::contains(kHarmless, line.substr(0, line.find_first_of(" \t")));
}

// Some versions of the sqlite3 shell dump an infinity as Inf, which SQLite takes for a column.
std::string WithInfinities(std::string_view sql) {
  std::string mended;
  for (storage::SqlTokens tokens(sql); !tokens.rest().empty();) {
    const std::string_view token = tokens.Next().text;
    mended += token == "Inf" ? "9e999" : token;
  }
  return mended;
}

void ReadValue(sqlite3_stmt* statement, int column, v1::Value& value) {
  const auto bytes = [&](const void* data) {
    return std::string_view(static_cast<const char*>(data),
                            sqlite3_column_bytes(statement, column));
  };
  switch (sqlite3_column_type(statement, column)) {
    case SQLITE_INTEGER:
      return value.set_integer(sqlite3_column_int64(statement, column));
    case SQLITE_FLOAT:
      return value.set_real(sqlite3_column_double(statement, column));
    case SQLITE_BLOB:
      return value.set_blob(bytes(sqlite3_column_blob(statement, column)));
    case SQLITE_TEXT: {
      const std::string_view text = bytes(sqlite3_column_text(statement, column));
      return IsUtf8(text) ? value.set_text(text) : value.set_malformed_text(text);
    }
    default:
      return value.set_null(google::protobuf::NULL_VALUE);
  }
}

}  // namespace

absl::StatusOr<LocalDatabase> LocalDatabase::Open(const std::string& path, int flags) {
  sqlite3* handle = nullptr;
  const int code = sqlite3_open_v2(path.c_str(), &handle, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  LocalDatabase database;
  database.handle_ = {handle, sqlite3_close_v2};
  if (code != SQLITE_OK || storage::AddExactSql(handle) != SQLITE_OK ||
      storage::AddCommonSql(handle) != SQLITE_OK) {
    return database.Failure();
  }
  sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, nullptr);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, nullptr);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DQS_DML, 1, nullptr);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DQS_DDL, 1, nullptr);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_FKEY, 0, nullptr);
  sqlite3_set_authorizer(handle, StayInsideFile, nullptr);
  return database;
}

absl::StatusOr<LocalDatabase> LocalDatabase::From(const std::string& path,
                                                  const std::string& encoding) {
  const bool is_database = path != "-" && IsSqliteFile(path);
  // SQLite keeps a database without a name in a temporary file. A path must not pass for a URI.
  ABSL_ASSIGN_OR_RETURN(LocalDatabase database,
                        is_database ? Open(std::filesystem::absolute(path), SQLITE_OPEN_READONLY)
                                    : Open("", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE));
  if (!is_database) {
    ABSL_RETURN_IF_ERROR(database.RunScript(path, encoding));
  }
  ABSL_RETURN_IF_ERROR(database.RunItem("PRAGMA writable_schema=RESET; BEGIN"));
  return database;
}

absl::Status LocalDatabase::RunScript(const std::string& path, const std::string& encoding) {
  ABSL_ASSIGN_OR_RETURN(TextInput input, TextInput::Open(path, encoding));
  ABSL_RETURN_IF_ERROR(
      ReadScript(input, [&](const ScriptReader::Item& item) { return RunItem(item.text); }));
  if (sqlite3_get_autocommit(handle_.get()) != 0) return absl::OkStatus();
  return kBadInput("the script ends in a transaction, without COMMIT; is it cut short?");
}

absl::Status LocalDatabase::RunItem(const std::string& text) {
  if (text.starts_with("SQLite format 3"))
    return kBadInput("a SQLite file must be named, and cannot be piped");
  if (!IsUtf8(text) || text.contains('\0')) return kBadInput(kNotUtf8);
  if (text.starts_with('.')) {
    if (IsHarmlessCommand(text)) return absl::OkStatus();
    return kBadInput(Excerpt(text, 60), " is a command of a shell, and load takes only SQL");
  }
  storage::SqlTokens tokens(text);
  if (tokens.Accept("VACUUM") && tokens.Accept(";")) return absl::OkStatus();
  const auto runs = [&](const std::string& sql) {
    return sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK;
  };
  if (runs(text)) return absl::OkStatus();
  const bool lacks_infinity =
      sqlite3_errmsg(handle_.get()) == std::string_view("no such column: Inf");
  return lacks_infinity && runs(WithInfinities(text)) ? absl::OkStatus() : Failure();
}

absl::Status LocalDatabase::Failure() const {
  if (sqlite3_errcode(handle_.get()) == SQLITE_AUTH)
    return kBadInput("a script cannot reach other files");
  return kBadInput(sqlite3_errmsg(handle_.get()));
}

absl::Status LocalDatabase::ForEachRow(const std::string& query, RowVisitor visit) {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(handle_.get(), query.c_str(), -1, &statement, nullptr) != SQLITE_OK)
    return Failure();
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owned(statement, sqlite3_finalize);
  v1::Row row;
  for (int i = sqlite3_column_count(statement); i > 0; --i) row.add_values();
  int code = SQLITE_OK;
  while ((code = sqlite3_step(statement)) == SQLITE_ROW) {
    for (int i = 0; i < row.values_size(); ++i) ReadValue(statement, i, *row.mutable_values(i));
    ABSL_RETURN_IF_ERROR(visit(row));
  }
  return code == SQLITE_DONE ? absl::OkStatus() : Failure();
}

}  // namespace inkwell::cli

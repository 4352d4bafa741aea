// The input is a script of SQL statements.
#include <absl/log/check.h>
#include <absl/status/status_macros.h>
#include <absl/strings/str_split.h>
#include <sqlite3.h>

#include <algorithm>

#include "client/cli/text/script_reader.h"
#include "storage/sqlite/script.h"
#include "storage/sqlite/sql_tokens.h"
#include "tests/fuzz/harness.h"

namespace inkwell::fuzz {
namespace {

using storage::ScriptStatement;
using storage::SqlToken;
using storage::SqlTokens;

absl::Status CheckTokens(std::string_view script, SqlTokens::Dialect dialect) {
  SqlTokens tokens(script, dialect);
  std::string joined;
  for (SqlToken token = tokens.Next(); token.kind != SqlToken::kEnd; token = tokens.Next()) {
    INKWELL_REQUIRE(!token.text.empty() && token.Unquoted().size() <= token.text.size());
    joined += token.text;
  }
  INKWELL_REQUIRE(joined == script);
  return absl::OkStatus();
}

// A PRAGMA may act as it is compiled, even on the whole process.
int IgnorePragmas(void*, int action, const char*, const char*, const char*, const char*) {
  return action == SQLITE_PRAGMA ? SQLITE_IGNORE : SQLITE_OK;
}

// How much of `sql` SQLite's parser takes for the first statement, if that is valid.
std::optional<size_t> PreparedSize(const std::string& sql) {
  static sqlite3* const kDatabase = [] {
    sqlite3* database = nullptr;
    CHECK_EQ(sqlite3_open(":memory:", &database), SQLITE_OK);
    CHECK_EQ(sqlite3_exec(database, "CREATE TABLE t(a, b)", nullptr, nullptr, nullptr), SQLITE_OK);
    sqlite3_set_authorizer(database, IgnorePragmas, nullptr);
    return database;
  }();
  sqlite3_stmt* statement = nullptr;
  const char* tail = nullptr;
  sqlite3_prepare_v2(kDatabase, sql.c_str(), -1, &statement, &tail);
  if (statement == nullptr) return std::nullopt;
  sqlite3_finalize(statement);
  return tail - sql.c_str();
}

// Where SQLite's parser and sqlite3_complete may disagree: inside a Tcl parameter such as $a(;),
// and among the arguments of a virtual table. Scripts follow sqlite3_complete there.
bool IsDisputed(std::string_view statement) {
  SqlTokens tokens(statement);
  bool in_parameter = false;
  for (SqlToken token = tokens.Next(); token.kind != SqlToken::kEnd; token = tokens.Next()) {
    if (token.Is("VIRTUAL") || (in_parameter && token.Is("("))) return true;
    const bool is_code = token.kind == SqlToken::kWord || token.kind == SqlToken::kSymbol;
    in_parameter = (is_code && token.text.find_first_of("$@:#") != token.text.npos) ||
                   (in_parameter && (token.kind == SqlToken::kWord || token.text == "\uFEFF"));
  }
  return false;
}

// Says whether any statement was valid.
absl::StatusOr<bool> CheckEndsAgreeWithSqlite(std::string_view script) {
  bool any_valid = false;
  for (const ScriptStatement& statement : storage::SplitScript(script)) {
    const std::string_view text = statement.text;
    if (SqlTokens(text).NextCode().Is(";")) continue;  // The parser skips an empty statement.
    const std::string rest(text.data(), script.data() + script.size());
    if (const auto size = IsDisputed(text) ? std::nullopt : PreparedSize(rest)) {
      any_valid = true;
      INKWELL_REQUIRE(*size == (statement.complete ? text.size() : rest.size()));
    } else if (std::ranges::none_of(text, [](unsigned char c) { return c >= 0x80 || c == '\v'; })) {
      for (size_t end = text.find(';'); end != text.npos; end = text.find(';', end + 1)) {
        const bool ends_here = statement.complete && end + 1 == text.size();
        INKWELL_REQUIRE((sqlite3_complete(rest.substr(0, end + 1).c_str()) != 0) == ends_here);
      }
    }
  }
  return any_valid;
}

// Line by line, the reader finds what SplitScript finds in the whole.
absl::Status CheckReader(std::string_view script) {
  cli::ScriptReader reader;
  std::vector<cli::ScriptReader::Item> items;
  for (const std::string_view line : absl::StrSplit(script, '\n')) {
    items.append_range(reader.Add(line));
  }
  if (const auto unfinished = reader.TakeUnfinished()) items.push_back(*unfinished);
  // The reader alone drops a CR and a first BOM, and knows dot commands.
  if (script.contains('\r') || script.starts_with("\uFEFF") ||
      std::ranges::any_of(items,
                          [](const auto& item) { return item.text.find_first_of(".\\") == 0; })) {
    return absl::OkStatus();
  }
  const std::string whole = std::string(script) + '\n';
  const std::vector<ScriptStatement> statements = storage::SplitScript(whole);
  INKWELL_REQUIRE(items.size() == statements.size());
  for (size_t i = 0; i < items.size(); ++i) {
    INKWELL_REQUIRE(items[i].text == statements[i].text);
    INKWELL_REQUIRE(items[i].line == statements[i].line);
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> CheckScript(std::string_view script) {
  ABSL_RETURN_IF_ERROR(CheckTokens(script, SqlTokens::Dialect::kSqlite));
  ABSL_RETURN_IF_ERROR(CheckTokens(script, SqlTokens::Dialect::kAdapter));
  ABSL_RETURN_IF_ERROR(CheckReader(script));
  if (script.contains('\0')) return false;  // SQLite stops there, so the daemon refuses it.
  return CheckEndsAgreeWithSqlite(script);
}

Inputs ScriptSeeds() {
  return {
      "SELECT 1; SELECT 2",
      "-- a;\nSELECT ';''', \"a\", [b], `a` /* ; */ FROM t;\r\n; -- end",
      "\uFEFFINSERT INTO t VALUES (x'3b', :a), (?2, $b);\n.tables\nSELECT\n@c;\u00A0",
      "CREATE TRIGGER r AFTER INSERT ON t BEGIN\n SELECT CASE 1 WHEN 1 THEN 2 END;\nEND; SELECT 1;",
      "BEGIN; explain create temp trigger r delete on t begin delete from t; end /**/ ; END;",
      "EXPLAIN QUERY PLAN CREATE TEMPORARY TRIGGER r INSERT ON t BEGIN SELECT 1; END;",
      "CREATE VIRTUAL TABLE v USING fts5(a, b); CREATE VIEW w AS SELECT 1 AS end; SELECT 'open;",
  };
}

}  // namespace

Harness ScriptsHarness() { return {"scripts", CheckScript, ScriptSeeds}; }

}  // namespace inkwell::fuzz

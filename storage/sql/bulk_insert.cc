#include "storage/sql/bulk_insert.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "storage/sqlite/ddl_references.h"
#include "storage/sqlite/row_feed.h"
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::storage {
namespace {

// In a table's definition, any of these may let it tell one statement from many.
constexpr std::string_view kWordsOfRowByRowTables[] = {
    "conflict",          "references",   "virtual",     "changes",
    "last_insert_rowid", "current_date", "current_time"};

// SQLite reads the clock once for each statement. These are also common names of columns and types.
constexpr std::string_view kClockFunctions[] = {"date", "datetime", "julianday", "strftime",
                                                "time", "timediff", "unixepoch"};

struct InsertTarget {
  std::string table;
  std::string_view text;  // With the list of columns.
};

bool IsListOfParameters(SqlTokens& tokens, const std::vector<std::string>& names) {
  std::string code;
  for (SqlToken token = tokens.NextCode(); token.kind != SqlToken::kEnd;
       token = tokens.NextCode()) {
    code += token.text;
  }
  const auto is = [&](const std::vector<std::string>& list) {
    return absl::StripSuffix(code, ";") == absl::StrCat("(", absl::StrJoin(list, ","), ")");
  };
  return is(names) || is(std::vector<std::string>(names.size(), "?"));
}

std::optional<InsertTarget> TargetOfPlainInsert(const Statement& insert) {
  SqlTokens tokens(insert.sql());
  if (!tokens.Accept("INSERT") || !tokens.Accept("INTO")) return std::nullopt;
  const std::string_view start = tokens.rest();
  std::string table = tokens.NextCode().Unquoted();
  if (tokens.Accept("(")) {
    while (!tokens.Accept(")") && tokens.NextCode().kind != SqlToken::kEnd) continue;
  }
  const std::string_view text = start.substr(0, start.size() - tokens.rest().size());
  if (!tokens.Accept("VALUES") || !IsListOfParameters(tokens, insert.parameter_names())) {
    return std::nullopt;
  }
  return InsertTarget{std::move(table), text};
}

bool MayReadClock(std::string_view definition) {
  return std::ranges::any_of(DdlReferences::Of(definition).functions, [](const std::string& name) {
    return std::ranges::contains(kClockFunctions, absl::AsciiStrToLower(name));
  });
}

absl::StatusOr<bool> IsPlainTable(Connection& connection, std::string_view table) {
  ABSL_ASSIGN_OR_RETURN(
      const std::string definition,
      connection.QueryText("SELECT iif(count(*) = 1 AND type = 'table', sql, '') "
                           "FROM sqlite_schema "
                           "WHERE tbl_name = ?1 COLLATE NOCASE AND type != 'index'",
                           {table}));
  return !definition.empty() && !MayReadClock(definition) &&
         std::ranges::none_of(kWordsOfRowByRowTables, [&](std::string_view word) {
           return absl::StrContainsIgnoreCase(definition, word);
         });
}

}  // namespace

absl::StatusOr<std::optional<Statement>> BulkFormOf(Connection& connection,
                                                    const Statement& insert) {
  const size_t width = insert.parameter_names().size();
  const std::optional<InsertTarget> target = TargetOfPlainInsert(insert);
  if (!target || width > RowFeed::kMaxColumns) return std::nullopt;
  ABSL_ASSIGN_OR_RETURN(const bool plain, IsPlainTable(connection, target->table));
  if (!plain) return std::nullopt;
  const std::string rows = RowFeed::Select(width);
  // With OR FAIL, SQLite keeps no journal to undo the statement alone.
  absl::StatusOr<Statement> statement = connection.PrepareAfresh(
      absl::StrCat("INSERT OR FAIL INTO", target->text, " ", rows), Trust::kUser);
  // Only this form compiles the foreign keys that refer to the table, which may be malformed.
  if (kInvalidSql.Is(statement.status()) || kSqlTooLarge.Is(statement.status())) {
    return std::nullopt;
  }
  // The rules of the original's parameters judge each value, before it is fed to this form.
  if (statement.ok() && insert.verdict() != nullptr && insert.verdict()->unproven_columns.empty()) {
    statement->TrustNewValues();
  }
  return statement;
}

}  // namespace inkwell::storage

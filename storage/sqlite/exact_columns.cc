#include "storage/sqlite/exact_columns.h"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>

#include "storage/sqlite/connection.h"
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::storage {
namespace {

// By how a type's name starts. The first that fits counts.
constexpr std::pair<std::string_view, std::string_view> kStrictTypes[] = {
    {"DEC", "TEXT COLLATE exact_decimal"},
    {"NUM", "TEXT COLLATE exact_decimal"},
    {"MONEY", "TEXT COLLATE exact_decimal"},
    {"TIMESTAMP", "TEXT COLLATE exact_instant"},
    {"DATETIME", "TEXT COLLATE exact_instant"},
    {"UUID", "TEXT"},
    {"GUID", "TEXT"},
    {"UNIQUEID", "TEXT"},
    {"DATE", "TEXT"},
    {"TIME", "TEXT"},
    {"VARCHAR", "TEXT"},
    {"NVARCHAR", "TEXT"},
    {"CHAR", "TEXT"},
    {"JSON", "TEXT"},
    {"BOOL", "INTEGER"},
    {"BIGINT", "INTEGER"},
    {"SMALLINT", "INTEGER"},
    {"SERIAL", "INTEGER"},
    {"BIGSERIAL", "INTEGER"},
    {"DOUBLE", "REAL"},
    {"FLOAT", "REAL"},
    {"BYTEA", "BLOB"}};

// The rows that ADD COLUMN finds get the default without being written.
absl::Status CheckDefault(Connection& connection, const exactness::ColumnType& column) {
  ABSL_ASSIGN_OR_RETURN(
      const std::string expression,
      connection.QueryText("SELECT dflt_value FROM pragma_table_xinfo(?1) WHERE name = ?2",
                           {column.table, column.name}));
  SqlTokens tokens(expression);
  const SqlToken first = tokens.NextCode();
  if (first.kind == SqlToken::kString && tokens.NextCode().kind == SqlToken::kEnd) {
    return WithContext(exactness::CheckForm(column.exact, first.Unquoted()),
                       "the default of " + column.FullName());
  }
  double real = 0;
  int64_t integer = 0;
  if (!absl::SimpleAtod(expression, &real) ||
      (column.exact == ExactKind::kDecimal && absl::SimpleAtoi(expression, &integer))) {
    return absl::OkStatus();
  }
  return kInvalidValue("the column ", column.FullName(),
                       " is exact, so write its default in quotes");
}

absl::Status CheckExactColumn(Connection& connection, const exactness::ColumnType& column) {
  if (column.exact == ExactKind::kNone) {
    return kInvalidSql("the column ", column.FullName(), " would not keep its values exact; ",
                       exactness::AdviceForColumn(column, column.declared_exact));
  }
  if (!column.stored) {
    return kInvalidSql("the column ", column.FullName(),
                       " is exact and generated, so it must be STORED");
  }
  return CheckDefault(connection, column);
}

}  // namespace

absl::Status CheckExactColumns(Connection& connection, std::string_view sql) {
  if (!absl::StrContainsIgnoreCase(sql, "exact_")) return absl::OkStatus();
  SqlTokens tokens(sql);
  while (tokens.Accept(";")) {
  }
  if (!(tokens.Accept("CREATE") || tokens.Accept("ALTER")) || !tokens.Accept("TABLE")) {
    return absl::OkStatus();
  }
  if (SqlTokens ahead = tokens;
      ahead.Accept("IF") && ahead.Accept("NOT") && ahead.Accept("EXISTS")) {
    tokens = ahead;
  }
  SqlToken name = tokens.NextCode();
  if (tokens.Accept(".")) name = tokens.NextCode();
  ABSL_ASSIGN_OR_RETURN(const exactness::TableType table,
                        ReadTableType(connection, name.Unquoted()));
  for (const exactness::ColumnType& column : table.columns) {
    if (column.declared_exact == ExactKind::kNone) continue;
    ABSL_RETURN_IF_ERROR(CheckExactColumn(connection, column));
  }
  return absl::OkStatus();
}

absl::Status WithAdviceOnType(absl::Status failure) {
  if (!failure.message().contains("unknown datatype for ")) return failure;
  v1::Error error = ToError(failure);
  const std::string_view type =
      std::string_view(error.message()).substr(error.message().rfind(": \"") + 3);
  for (const auto& [start, instead] : kStrictTypes) {
    if (!absl::StartsWithIgnoreCase(type, start)) continue;
    absl::StrAppend(error.mutable_message(), "; in a STRICT table write ", instead);
    return ToStatus(error);
  }
  return failure;
}

}  // namespace inkwell::storage

#include "client/cli/importing/target.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "base/text.h"
#include "client/statement.h"

namespace inkwell::cli {
namespace {

// A STRICT table has no type for dates. This check stands in for one, also for later imports.
std::string DateCheck(std::string_view column) {
  return absl::StrCat("CHECK (", QuoteIdentifier(column), " IS date(", QuoteIdentifier(column),
                      "))");
}

// So that the check is also found as a person would write it.
std::string WithoutQuotesOrCase(std::string_view sql) {
  std::string plain = absl::AsciiStrToLower(sql);
  std::erase_if(plain, [](char c) { return c == '"' || absl::ascii_isspace(c); });
  return plain;
}

// By SQLite's rules of affinity.
ValueType TypeOf(const v1::Column& column, std::string_view table_sql) {
  if (column.kind() == v1::SCALAR_KIND_DECIMAL) return ValueType::kDecimal;
  if (column.kind() == v1::SCALAR_KIND_INSTANT) return ValueType::kInstant;
  const std::string declared = absl::AsciiStrToUpper(column.declared_type());
  const auto has = [&](auto... words) { return (declared.contains(words) || ...); };
  if (declared == "DATE" ||
      WithoutQuotesOrCase(table_sql).contains(WithoutQuotesOrCase(DateCheck(column.name()))))
    return ValueType::kDate;
  if (has("INT")) return ValueType::kInteger;
  if (has("CHAR", "CLOB", "TEXT")) return ValueType::kText;
  if (has("BLOB")) return ValueType::kBlob;
  if (has("REAL", "FLOA", "DOUB")) return ValueType::kReal;
  if (has("DATETIME", "TIMESTAMP")) return ValueType::kLocalTime;
  return has("NUM", "DEC", "BOOL", "MONEY") ? ValueType::kNumeric : ValueType::kAny;
}

std::string DeclarationOf(const TargetColumn& column) {
  switch (column.type) {
    case ValueType::kInteger:
      return "INTEGER";
    case ValueType::kReal:
      return "REAL";
    case ValueType::kDecimal:
      return "TEXT COLLATE exact_decimal";
    case ValueType::kInstant:
      return "TEXT COLLATE exact_instant";
    case ValueType::kDate:
      return "TEXT " + DateCheck(column.name);
    case ValueType::kBlob:
      return "BLOB";
    case ValueType::kAny:
      return "ANY";
    default:
      return "TEXT";
  }
}

std::string Squeezed(std::string_view name) {
  return absl::AsciiStrToLower(
      absl::StrReplaceAll(name, {{" ", ""}, {"_", ""}, {"-", ""}, {"\u00A0", ""}, {"\n", ""}}));
}

}  // namespace

absl::StatusOr<std::vector<TargetColumn>> ReadTargetColumns(SqlSession& sql, std::string_view table,
                                                            CallOptions options) {
  constexpr char kColumns[] = R"(
      SELECT name, dflt_value NOT NULL, hidden != 0,
             (SELECT sql FROM sqlite_schema WHERE name = ?1 COLLATE NOCASE)
      FROM pragma_table_xinfo(?1) WHERE hidden != 1)";
  ABSL_ASSIGN_OR_RETURN(const auto listed, sql.Execute(Sql(kColumns, table), options));
  std::vector<TargetColumn> columns;
  if (listed.at(0).rows().empty()) return columns;
  ABSL_ASSIGN_OR_RETURN(
      const auto described,
      sql.Execute(Sql(absl::StrCat("SELECT * FROM ", QuoteIdentifier(table), " LIMIT 0")),
                  options));
  for (const v1::Row& row : listed[0].rows()) {
    const auto& all = described.at(0).columns();
    const auto column = std::ranges::find(all, row.values(0).text(), &v1::Column::name);
    columns.push_back(
        {row.values(0).text(),
         column == all.end() ? ValueType::kAny : TypeOf(*column, row.values(3).text()),
         row.values(1).integer() != 0, row.values(2).integer() != 0});
  }
  return columns;
}

std::optional<size_t> FindColumn(std::span<const TargetColumn> columns, std::string_view header) {
  header = Trimmed(header);
  auto found = std::ranges::find_if(columns, [&](const TargetColumn& column) {
    return absl::EqualsIgnoreCase(column.name, header);
  });
  if (found != columns.end()) return found - columns.begin();
  const auto is_like = [squeezed = Squeezed(header)](const TargetColumn& column) {
    return Squeezed(column.name) == squeezed;
  };
  if (std::ranges::count_if(columns, is_like) != 1) return std::nullopt;
  return std::ranges::find_if(columns, is_like) - columns.begin();
}

std::string CreateTableSql(std::string_view table, std::span<const TargetColumn> columns) {
  const auto define = [](std::string* out, const TargetColumn& column) {
    absl::StrAppend(out, "\n  ", QuoteIdentifier(column.name), " ", DeclarationOf(column));
  };
  return absl::StrCat("CREATE TABLE ", QuoteIdentifier(table), " (",
                      absl::StrJoin(columns, ",", define), "\n) STRICT");
}

std::string InsertSql(std::string_view table, std::span<const std::string_view> columns,
                      std::string_view on_conflict) {
  const auto each = [&](std::string_view pattern) {
    return absl::StrJoin(columns, ", ", [&](std::string* out, std::string_view name) {
      *out += absl::StrReplaceAll(pattern, {{"@", QuoteIdentifier(name)}});
    });
  };
  return absl::StrCat(
      "INSERT INTO ", QuoteIdentifier(table), " (", each("@"), ") VALUES (", each("?"), ")",
      on_conflict == "skip"     ? " ON CONFLICT DO NOTHING"
      : on_conflict == "update" ? " ON CONFLICT DO UPDATE SET " + each("@ = excluded.@")
                                : "");
}

}  // namespace inkwell::cli

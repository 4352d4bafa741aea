#include "client/cli/dumps/contents.h"

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "client/cli/printing/value_text.h"

namespace inkwell::cli {
namespace {

constexpr char kObjects[] = R"(
    SELECT object.type, object.name, object.sql, list.type, list.wr
    FROM sqlite_schema AS object
    LEFT JOIN pragma_table_list AS list ON list.name = object.name AND list.schema = 'main'
    WHERE object.sql NOT NULL AND object.tbl_name NOT GLOB '_litestream_*'
    ORDER BY object.type = 'trigger', object.rootpage IS NOT 0 OR object.type != 'table',
             list.type IS NOT 'shadow', object.rowid)";

std::string Quoted(std::string_view text) {
  return absl::StrCat("'", absl::StrReplaceAll(text, {{"'", "''"}}), "'");
}

absl::StatusOr<std::vector<v1::Row>> AllRows(Snapshot& snapshot, const std::string& query) {
  std::vector<v1::Row> rows;
  ABSL_RETURN_IF_ERROR(snapshot.ForEachRow(query, [&](const v1::Row& row) {
    rows.push_back(row);
    return absl::OkStatus();
  }));
  return rows;
}

// A full-text index of another table's content, for one, refers to its rows by rowid.
absl::Status KeepRowids(Snapshot& snapshot, const std::vector<v1::Row>& declared,
                        StoredTable& table) {
  for (const char* name : {"rowid", "_rowid_", "oid"}) {
    const auto hides_it = [&](const v1::Row& column) {
      return absl::EqualsIgnoreCase(column.values(0).text(), name);
    };
    if (std::ranges::any_of(declared, hides_it)) continue;
    ABSL_ASSIGN_OR_RETURN(
        const auto has_gaps,
        AllRows(snapshot,
                absl::StrCat("SELECT count(*) FROM ", QuoteIdentifier(table.name), " HAVING min(",
                             name, ") != 1 OR max(", name, ") != count(*)")));
    if (has_gaps.empty()) break;
    table.columns.insert(table.columns.begin(), name);
    table.has_all_columns = false;
    break;
  }
  return absl::OkStatus();
}

absl::Status ReadColumns(Snapshot& snapshot, bool has_rowid, StoredTable& table) {
  const std::string name = Quoted(table.name);
  // A key that has no index of its own is the rowid.
  ABSL_ASSIGN_OR_RETURN(
      const auto declared,
      AllRows(
          snapshot,
          absl::StrCat("SELECT name, hidden, pk AND NOT EXISTS (SELECT 1 FROM pragma_index_list(",
                       name, ") WHERE origin = 'pk') FROM pragma_table_xinfo(", name, ")")));
  for (const v1::Row& column : declared) {
    has_rowid &= column.values(2).integer() == 0;
    if (column.values(1).integer() == 0) table.columns.push_back(column.values(0).text());
  }
  return has_rowid ? KeepRowids(snapshot, declared, table) : absl::OkStatus();
}

// Inserting rows has already made entries in sqlite_sequence.
absl::Status AddOwnTableOfSqlite(Snapshot& snapshot, std::string_view table, Contents& contents) {
  std::vector<std::string>& statements = contents.last_statements;
  const bool is_statistics = table == "sqlite_stat1";
  if (!is_statistics && table != "sqlite_sequence") return absl::OkStatus();
  if (is_statistics) statements.emplace_back("ANALYZE sqlite_schema");
  const std::string_view key = is_statistics ? "tbl" : "name";
  ABSL_ASSIGN_OR_RETURN(
      const auto rows,
      AllRows(snapshot, absl::StrCat("SELECT * FROM ", table, " WHERE ", key,
                                     " IN (SELECT name FROM sqlite_schema) AND ", key,
                                     " NOT GLOB '_litestream_*' ORDER BY 1, 2")));
  for (const v1::Row& row : rows) {
    if (!is_statistics)
      statements.push_back("DELETE FROM sqlite_sequence WHERE name = " +
                           Quoted(row.values(0).text()));
    AppendLiterals(row, statements.emplace_back(absl::StrCat("INSERT INTO ", table, " VALUES")));
  }
  if (is_statistics) statements.emplace_back("ANALYZE sqlite_schema");
  return absl::OkStatus();
}

void AppendTextLiteral(std::string_view text, std::string& sql) {
  const auto as_bytes = [&] {
    absl::StrAppend(&sql, "CAST(X'", absl::BytesToHexString(text), "' AS TEXT)");
  };
  if (IsPlainAscii(text)) return absl::StrAppend(&sql, Quoted(text));
  const std::string in_one_line = absl::StrReplaceAll(text, {{"\n", "\\n"}});
  if (Printable(in_one_line) != in_one_line || (text.contains('\n') && text.contains('\\')))
    return as_bytes();
  if (!text.contains('\n')) return absl::StrAppend(&sql, Quoted(text));
  absl::StrAppend(&sql, "replace(", Quoted(in_one_line), ",'\\n',char(10))");
}

// Some versions of SQLite read decimal digits as the double next to the right one, unless they are
// few. Any other real is therefore written as an integer that is scaled by powers of two.
void AppendRealLiteral(const v1::Value& value, std::string& sql) {
  constexpr size_t kShortText = 10;
  constexpr int kMantissaBits = 53;
  constexpr int kLongestShift = 62;
  if (std::isinf(value.real())) return absl::StrAppend(&sql, value.real() > 0 ? "9e999" : "-9e999");
  const std::string text = ValueText(value);
  if (text.size() <= kShortText && !text.contains('e')) return absl::StrAppend(&sql, text);
  int exponent = 0;
  absl::StrAppend(
      &sql, static_cast<int64_t>(std::ldexp(std::frexp(value.real(), &exponent), kMantissaBits)),
      "*1.0");
  for (exponent -= kMantissaBits; exponent != 0;) {
    const int shift = std::clamp(exponent, -kLongestShift, kLongestShift);
    absl::StrAppend(&sql, shift > 0 ? "*" : "/", int64_t{1} << std::abs(shift));
    exponent -= shift;
  }
}

}  // namespace

std::string StoredTable::Query() const {
  // The daemon gives the values of exact columns in their standard form, but not those of iif().
  const auto add = [](std::string* out, const std::string& column) {
    const std::string quoted = QuoteIdentifier(column);
    absl::StrAppend(out, "iif(typeof(", quoted, ") = 'text', CAST(", quoted, " AS TEXT), ", quoted,
                    ")");
  };
  const auto add_plain = [](std::string* out, const std::string& column) {
    *out += QuoteIdentifier(column);
  };
  return absl::StrCat("SELECT ",
                      absl::StrContainsIgnoreCase(sql, "exact_")
                          ? absl::StrJoin(columns, ", ", add)
                          : absl::StrJoin(columns, ", ", add_plain),
                      " FROM ", QuoteIdentifier(name), " NOT INDEXED");
}

std::string StoredTable::ColumnList() const {
  const auto add = [](std::string* out, const std::string& column) {
    *out += QuoteIdentifier(column);
  };
  return absl::StrCat("(", absl::StrJoin(columns, ",", add), ")");
}

absl::StatusOr<Contents> Contents::Of(Snapshot& snapshot) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<v1::Row> objects, AllRows(snapshot, kObjects));
  Contents contents;
  for (const v1::Row& object : objects) {
    const std::string& name = object.values(1).text();
    const std::string sql = ValueText(object.values(2));
    const std::string& kind = object.values(3).text();
    if (object.values(0).text() != "table") {
      contents.others.push_back(sql);
    } else if (name.starts_with("sqlite_")) {
      ABSL_RETURN_IF_ERROR(AddOwnTableOfSqlite(snapshot, name, contents));
    } else if (kind == "virtual") {
      contents.tables.push_back({name, sql, StoredTable::Kind::kVirtual});
    } else {
      StoredTable& table = contents.tables.emplace_back(
          name, sql, kind == "shadow" ? StoredTable::Kind::kShadow : StoredTable::Kind::kOrdinary);
      ABSL_RETURN_IF_ERROR(ReadColumns(snapshot, object.values(4).integer() == 0, table));
    }
  }
  for (const std::string_view number : {"user_version", "application_id"}) {
    ABSL_ASSIGN_OR_RETURN(const auto rows, AllRows(snapshot, absl::StrCat("PRAGMA ", number)));
    const int64_t value = rows.at(0).values(0).integer();
    if (value != 0) contents.last_statements.push_back(absl::StrCat("PRAGMA ", number, "=", value));
  }
  return contents;
}

void AppendLiteral(const v1::Value& value, std::string& sql) {
  if (value.has_real()) return AppendRealLiteral(value, sql);
  if (value.has_null() || value.has_integer() || value.has_blob())
    return absl::StrAppend(&sql, ValueText(value));
  AppendTextLiteral(value.has_text() ? value.text() : ValueText(value), sql);
}

void AppendLiterals(const v1::Row& row, std::string& sql) {
  for (char before = '('; const v1::Value& value : row.values()) {
    sql += std::exchange(before, ',');
    AppendLiteral(value, sql);
  }
  sql += ')';
}

}  // namespace inkwell::cli

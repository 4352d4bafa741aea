#include "storage/maintenance/check.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "base/text.h"
#include "storage/migrations/history.h"
#include "storage/sqlite/frozen_tables.h"
#include "storage/sqlite/profile.h"

namespace inkwell::storage {
namespace {

constexpr int kMaxFindingsOfAKind = 100;

// Whether SQLite failed for want of code that another program has.
bool NeedsMissingCode(const absl::Status& status) {
  constexpr std::string_view kMessages[] = {
      "no such collation sequence", "no such function", "no such module",
      "no such tokenizer",          "unknown function", "unknown tokenizer"};
  return kInvalidSql.Is(status) && std::ranges::any_of(kMessages, [&](std::string_view text) {
           return status.message().contains(text);
         });
}

void AddUnchecked(std::string_view part, std::string_view cause, v1::CheckResponse& response) {
  response.add_unchecked(Excerpt(absl::StrCat(part, ": ", cause), kKiB));
}

void AddFinding(std::string_view text, v1::CheckResponse& response) {
  response.add_findings(Excerpt(text, kKiB));
}

// Each line of each row is a finding.
absl::Status AddFindingsOf(Connection& connection, std::string_view sql,
                           v1::CheckResponse& response) {
  ABSL_ASSIGN_OR_RETURN(Statement rows, connection.Query(sql));
  return rows.ForEachRow([&] {
    for (const std::string_view line : absl::StrSplit(rows.bytes(0), '\n')) {
      if (line != "ok" && line != "*** in database main ***") AddFinding(line, response);
    }
  });
}

// Runs the SQL that `check_of` gives for each table, unless that is empty. SQLite's checks of the
// whole file do not start if a single table needs missing code.
absl::Status CheckEachTable(Connection& connection, std::string_view subject,
                            absl::FunctionRef<std::string(std::string_view)> check_of,
                            v1::CheckResponse& response) {
  ABSL_ASSIGN_OR_RETURN(Statement tables,
                        connection.Query("SELECT 'sqlite_schema' UNION ALL "
                                         "SELECT name FROM sqlite_schema WHERE type = 'table'"));
  const int limit = response.findings_size() + kMaxFindingsOfAKind;
  while (response.findings_size() < limit) {
    ABSL_ASSIGN_OR_RETURN(const bool found, tables.Step());
    if (!found) return absl::OkStatus();
    const std::string sql = check_of(tables.bytes(0));
    if (sql.empty()) continue;
    absl::Status status = AddFindingsOf(connection, sql, response);
    if (NeedsMissingCode(status)) {
      AddUnchecked(absl::StrCat(subject, " ", tables.bytes(0)), ToError(status).message(),
                   response);
    } else if (!status.ok()) {
      return status;
    }
  }
  response.mutable_findings()->DeleteSubrange(limit, response.findings_size() - limit);
  return absl::OkStatus();
}

// SQLite's check passes over these in silence, or fails without a cause. Gives lower-case names.
absl::StatusOr<absl::flat_hash_set<std::string>> NoteUnusableVirtualTables(
    Connection& connection, v1::CheckResponse& response) {
  // FTS5 looks for its tokenizer only when it is asked to match.
  constexpr std::string_view kProbes = R"(
      SELECT name, format('SELECT 1 FROM "%w"%s', name,
                          iif(sql LIKE '%fts5%', '(''a'') LIMIT 1', ' LIMIT 0'))
      FROM sqlite_schema WHERE type = 'table' AND rootpage = 0)";
  ABSL_ASSIGN_OR_RETURN(Statement tables, connection.Query(kProbes));
  absl::flat_hash_set<std::string> names;
  ABSL_RETURN_IF_ERROR(tables.ForEachRow([&]() -> absl::Status {
    const absl::Status status = connection.Run(tables.bytes(1)).status();
    if (!NeedsMissingCode(status)) {
      return connection.CheckSupervision();  // Damage is for the check itself to find.
    }
    AddUnchecked(absl::StrCat("the table ", tables.bytes(0)), ToError(status).message(), response);
    names.insert(absl::AsciiStrToLower(tables.bytes(0)));
    return absl::OkStatus();
  }));
  return names;
}

absl::Status CheckIntegrity(Connection& connection, v1::CheckResponse& response) {
  ABSL_ASSIGN_OR_RETURN(auto skipped, NoteUnusableVirtualTables(connection, response));
  ABSL_ASSIGN_OR_RETURN(const std::vector<FrozenTable> frozen, FindFrozenTables(connection));
  for (const auto& [name, cause] : frozen) {
    AddUnchecked("the table " + name, cause + ", so writes to it are refused", response);
    skipped.insert(absl::AsciiStrToLower(name));
  }
  if (frozen.empty()) {
    absl::Status status = AddFindingsOf(
        connection, absl::StrCat("PRAGMA integrity_check(", kMaxFindingsOfAKind, ")"), response);
    if (!NeedsMissingCode(status) && (skipped.empty() || !kInvalidSql.Is(status))) return status;
    response.clear_findings();
  }
  AddUnchecked("whether each page has exactly one owner",
               "that takes a check of all tables at once", response);
  const auto check_of = [&](std::string_view table) {
    if (skipped.contains(absl::AsciiStrToLower(table))) return std::string();
    return absl::StrCat("PRAGMA integrity_check(", QuoteIdentifier(table), ")");
  };
  return CheckEachTable(connection, "the table", check_of, response);
}

std::string OrphansQuery(std::string_view argument) {
  constexpr std::string_view kOrphans = R"(
      SELECT format('rows of %s without a parent in %s: %d', "table", parent, count(*))
             || coalesce(', the first at rowid ' || min("rowid"), '')
      FROM pragma_foreign_key_check)";
  return absl::StrCat(kOrphans, argument, R"( GROUP BY "table", parent LIMIT )",
                      kMaxFindingsOfAKind);
}

absl::Status CheckForeignKeys(Connection& connection, v1::CheckResponse& response) {
  absl::Status status = AddFindingsOf(connection, OrphansQuery(""), response);
  if (!NeedsMissingCode(status)) return status;
  const auto check_of = [](std::string_view table) {
    return OrphansQuery(absl::StrCat("('", absl::StrReplaceAll(table, {{"'", "''"}}), "')"));
  };
  return CheckEachTable(connection, "the foreign keys of", check_of, response);
}

// Another program may have stored them. Malformed text sorts after all values, from '' on.
absl::Status CheckExactValues(Connection& connection, v1::CheckResponse& response) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> tables, TablesWithExactSql(connection));
  for (const std::string& table : tables) {
    const absl::StatusOr<exactness::TableType> type = ReadTableType(connection, table);
    if (NeedsMissingCode(type.status())) continue;  // The check of integrity names it.
    ABSL_RETURN_IF_ERROR(type.status());
    for (const exactness::ColumnType& column : type->columns) {
      if (column.exact == ExactKind::kNone) continue;
      const std::string name = QuoteIdentifier(column.name);
      ABSL_ASSIGN_OR_RETURN(const std::string found,
                            connection.QueryText(absl::StrCat(
                                "SELECT count(*) || ', such as ' || quote(min(", name, ")) FROM ",
                                QuoteIdentifier(table), " WHERE ", name, " >= ''")));
      if (found.starts_with("0,")) continue;
      AddFinding(absl::StrCat("malformed values in ", column.FullName(), ": ", found), response);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckHistories(Connection& connection, v1::CheckResponse& response) {
  ABSL_ASSIGN_OR_RETURN(const auto history, ReadHistory(connection, ""));
  response.mutable_migrations()->Assign(history.begin(), history.end());
  const v1::AppliedMigration* previous = nullptr;
  for (const v1::AppliedMigration& row : history) {
    const int before =
        previous != nullptr && previous->module() == row.module() ? previous->version() : 0;
    if (row.version() - 1 != before) {
      AddFinding(absl::StrCat("module ", row.module(), " has version ", row.version(),
                              " but not version ", row.version() - 1),
                 response);
    }
    previous = &row;
  }
  return absl::OkStatus();
}

}  // namespace

bool IsAboutBadRows(std::string_view finding) {
  return finding.starts_with("rows of ") || finding.starts_with("malformed values in ");
}

absl::Status CheckDatabase(Connection& connection, const v1::CheckRequest& /*request*/,
                           v1::CheckResponse& response) {
  response.set_engine_version(EngineVersion());
  for (const auto& [subject, check] :
       {std::pair("integrity", &CheckIntegrity), std::pair("foreign keys", &CheckForeignKeys),
        std::pair("exact columns", &CheckExactValues),
        std::pair("module histories", &CheckHistories)}) {
    absl::Status status = check(connection, response);
    if (status.ok()) continue;
    if (!kCorrupt.Is(status) && !kInvalidSql.Is(status)) return status;
    AddFinding(absl::StrCat("the check of ", subject, " stopped: ", ToError(status).message()),
               response);
  }
  return absl::OkStatus();
}

}  // namespace inkwell::storage

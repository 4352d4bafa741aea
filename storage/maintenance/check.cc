#include "storage/maintenance/check.h"

#include <absl/strings/str_split.h>

#include "proto/support/text.h"
#include "storage/migrations/history.h"
#include "storage/sqlite/profile.h"

namespace inkwell::storage {
namespace {

void AddFinding(std::string_view text, v1::CheckResponse& response) {
  response.add_findings(Excerpt(text, kKiB));
}

// Each line of each row is a finding.
absl::Status AddFindingsOf(Connection& connection, std::string_view sql,
                           v1::CheckResponse& response) {
  ABSL_ASSIGN_OR_RETURN(Statement rows, connection.Query(sql));
  while (true) {
    ABSL_ASSIGN_OR_RETURN(const bool found, rows.Step());
    if (!found) return absl::OkStatus();
    for (const std::string_view line : absl::StrSplit(rows.bytes(0), '\n')) {
      if (line != "ok" && line != "*** in database main ***") AddFinding(line, response);
    }
  }
}

absl::Status CheckIntegrity(Connection& connection, v1::CheckResponse& response) {
  return AddFindingsOf(connection, "PRAGMA integrity_check(100)", response);
}

absl::Status CheckForeignKeys(Connection& connection, v1::CheckResponse& response) {
  constexpr std::string_view kOrphans = R"(
      SELECT format('rows of %s without a parent in %s: %d', "table", parent, count(*))
             || coalesce(', the first at rowid ' || min("rowid"), '')
      FROM pragma_foreign_key_check GROUP BY "table", parent LIMIT 100)";
  return AddFindingsOf(connection, kOrphans, response);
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

absl::Status CheckDatabase(Connection& connection, const v1::CheckRequest& /*request*/,
                           v1::CheckResponse& response) {
  response.set_engine_version(EngineVersion());
  for (const auto& [subject, check] :
       {std::pair("integrity", &CheckIntegrity), std::pair("foreign keys", &CheckForeignKeys),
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

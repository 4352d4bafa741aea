#include "storage/migrations/history.h"

#include "base/sha256.h"
#include "base/text.h"
#include "storage/dotnet/json_string.h"

namespace inkwell::storage {
namespace {

constexpr std::string_view kCreateHistory =
    R"(CREATE TABLE IF NOT EXISTS __cohesive_schema_migrations_v1 (
    module TEXT NOT NULL,
    version INTEGER NOT NULL CHECK (version > 0),
    fingerprint TEXT NOT NULL,
    PRIMARY KEY (module, version)
) STRICT;)";

absl::Status HistoryFailure(const ErrorKind& kind, const v1::AppliedMigration& row,
                            std::string_view what) {
  const absl::Status status =
      kind("version ", row.version(), " of module ", row.module(), " ", what);
  return WithMetadata(WithMetadata(status, "module", row.module()), "version", row.version());
}

// For a row whose fingerprint is not that of its version in the plan.
absl::Status ExplainMismatch(const v1::AppliedMigration& row, const Migrations& plan) {
  for (int later = row.version(); later < plan.size(); ++later) {
    v1::Migration moved = plan[later];
    moved.set_version(row.version());
    if (Fingerprint(moved) != row.fingerprint()) continue;
    return HistoryFailure(
        kChangedMigration, row,
        absl::StrCat("is new, but sorts before a migration that has been applied, now at version ",
                     later + 1, "; renumber it to come after all that have been applied"));
  }
  return HistoryFailure(kChangedMigration, row,
                        "differs from the one that was applied; restore its text, and put the "
                        "change in a new migration");
}

}  // namespace

std::string Fingerprint(const v1::Migration& migration) {
  std::string json = absl::StrCat(R"(["cohesive.sqlite.migration/v1",)", migration.version());
  for (const std::string& statement : migration.statements()) {
    json += ',';
    AppendDefaultJsonString(statement, json);
  }
  return Sha256Hex(json + "]");
}

absl::StatusOr<std::vector<v1::AppliedMigration>> ReadHistory(Connection& connection,
                                                              std::string_view module) {
  std::vector<v1::AppliedMigration> history;
  const auto read = [&]() -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(
        Statement rows,
        connection.Query(module.empty()
                             ? "SELECT module, version, fingerprint FROM "
                               "__cohesive_schema_migrations_v1 WHERE ?1 = '' ORDER BY 1, 2"
                             : "SELECT module, version, fingerprint FROM "
                               "__cohesive_schema_migrations_v1 WHERE module = ?1 ORDER BY 2",
                         {module}));
    return rows.ForEachRow([&] {
      v1::AppliedMigration& row = history.emplace_back();
      row.set_module(Excerpt(rows.bytes(0), kMiB));
      row.set_version(static_cast<int32_t>(std::min<int64_t>(rows.integer(1), INT32_MAX)));
      row.set_fingerprint(Excerpt(rows.bytes(2)));
    });
  };
  absl::Status status = read();
  if (!status.ok() && !status.message().contains("no such table")) return status;
  return history;
}

absl::StatusOr<int> CountApplied(Connection& connection, std::string_view module,
                                 const Migrations& plan) {
  ABSL_ASSIGN_OR_RETURN(const auto history, ReadHistory(connection, module));
  return CountApplied(history, plan);
}

absl::StatusOr<int> CountApplied(std::span<const v1::AppliedMigration> history,
                                 const Migrations& plan) {
  int applied = 0;
  for (const v1::AppliedMigration& row : history) {
    if (row.version() != applied + 1) {
      return HistoryFailure(kInvalidHistory, row,
                            absl::StrCat("is recorded, but version ", applied + 1, " is not"));
    }
    if (row.version() > plan.size()) {
      return HistoryFailure(kAheadOfPlan, row,
                            absl::StrCat("has been applied, but the plan ends at version ",
                                         plan.size(), "; a newer program wrote this database"));
    }
    if (row.fingerprint() != Fingerprint(plan[applied])) return ExplainMismatch(row, plan);
    ++applied;
  }
  return applied;
}

absl::StatusOr<std::vector<v1::AppliedMigration>> ApplyPending(
    Connection& connection, std::string_view module, const Migrations& plan,
    absl::FunctionRef<absl::Status(const v1::Migration&)> run) {
  ABSL_RETURN_IF_ERROR(connection.Run(kCreateHistory).status());
  ABSL_ASSIGN_OR_RETURN(const int applied, CountApplied(connection, module, plan));
  std::vector<v1::AppliedMigration> added;
  for (int i = applied; i < plan.size(); ++i) {
    ABSL_RETURN_IF_ERROR(run(plan[i]));
    v1::AppliedMigration& row = added.emplace_back();
    row.set_module(module);
    row.set_version(plan[i].version());
    row.set_fingerprint(Fingerprint(plan[i]));
    ABSL_RETURN_IF_ERROR(connection
                             .Run("INSERT INTO __cohesive_schema_migrations_v1 VALUES (?1, ?2, ?3)",
                                  {module, int64_t{row.version()}, row.fingerprint()})
                             .status());
  }
  connection.ForgetDefinitions();
  return added;
}

}  // namespace inkwell::storage

#include "storage/migrations/apply.h"

#include "base/text.h"
#include "storage/migrations/plan.h"
#include "storage/migrations/removal.h"
#include "storage/schema/foreign_key_guard.h"
#include "storage/sqlite/request_counters.h"
#include "storage/sqlite/schema_guard.h"

namespace inkwell::storage {
namespace {

absl::Status PrepareAndRun(Connection& connection, std::string_view sql) {
  ABSL_ASSIGN_OR_RETURN(Statement statement, connection.PrepareAfresh(sql, Trust::kUser));
  if (!statement.parameter_names().empty()) {
    return kInvalidPlan("a migration cannot have parameters, such as ",
                        statement.parameter_names().front());
  }
  const auto run = [&] { return statement.RunToEnd(); };
  if (statement.traits().changes_schema) return GuardSchemaChange(connection, sql, run);
  auto& counters = connection.Local<RequestCounters>();
  counters.BeginStatement();
  absl::Status status = run();
  counters.EndStatement();
  return status;
}

absl::Status RunMigrationStatement(Connection& connection, ForeignKeyGuard& keys,
                                   std::string_view sql) {
  ABSL_RETURN_IF_ERROR(connection.CheckSupervision());
  return keys.Run(sql, [&] { return PrepareAndRun(connection, sql); });
}

}  // namespace

absl::StatusOr<std::vector<v1::AppliedMigration>> ApplyMigrations(Connection& connection,
                                                                  std::string_view module,
                                                                  const Migrations& plan) {
  std::vector<v1::AppliedMigration> added;
  ABSL_ASSIGN_OR_RETURN(const int applied, CountApplied(connection, module, plan));
  if (applied == plan.size()) return added;

  ABSL_ASSIGN_OR_RETURN(const Migrations to_run, StatementsToRun(module, plan, applied));
  ForeignKeyGuard keys(connection, ForeignKeyGuard::UnusedKeys::kNeedTheirParent);
  ABSL_RETURN_IF_ERROR(keys.Expect(RemovalsIn(to_run, applied)));
  const auto run_one = [&](const v1::Migration& whole) -> absl::Status {
    const v1::Migration& migration = to_run[whole.version() - 1];
    for (int i = 0; i < migration.statements_size(); ++i) {
      if (migration.statements(i).empty()) continue;
      ABSL_RETURN_IF_ERROR(
          AtStatement(RunMigrationStatement(connection, keys, migration.statements(i)), module,
                      migration.version(), i));
    }
    return absl::OkStatus();
  };
  ABSL_ASSIGN_OR_RETURN(added, ApplyPending(connection, module, plan, run_one));
  absl::Status status = keys.Finish();
  if (status.ok()) status = connection.CheckDeferredKeys();
  if (status.ok()) return added;
  const absl::Status located = WithContext(
      status, absl::StrCat("module ", Excerpt(module), ", after version ", plan.size()));
  return WithMetadata(WithMetadata(located, "module", module), "version", plan.size());
}

}  // namespace inkwell::storage

#include "storage/migrations/apply.h"

#include <optional>
#include <utility>

#include "base/text.h"
#include "storage/migrations/plan.h"
#include "storage/migrations/removal.h"
#include "storage/migrations/statement_kind.h"
#include "storage/schema/foreign_key_guard.h"
#include "storage/schema/unenforced_keys.h"
#include "storage/sqlite/pragma.h"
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
  if (!statement.traits().writes) {
    return kInvalidPlan("a statement must change the schema or rows, and this one only reads");
  }
  const auto run = [&] { return statement.RunToEnd(); };
  if (statement.traits().changes_schema) return GuardSchemaChange(connection, sql, run);
  auto& counters = connection.Local<RequestCounters>();
  counters.BeginStatement();
  absl::Status status = run();
  counters.EndStatement();
  return status;
}

// SQLite creates sqlite_sequence with the first table that needs it, and never drops it.
absl::Status CreateSequenceTable(Connection& connection) {
  ABSL_RETURN_IF_ERROR(
      connection.Run("CREATE TABLE main.__inkwell_counted (id INTEGER PRIMARY KEY AUTOINCREMENT)")
          .status());
  return connection.Run("DROP TABLE __inkwell_counted").status();
}

// Runs the statements of one migration. What its PRAGMAs switch off is on again for the next, which
// so does the same whether or not the two are applied together.
class MigrationRunner {
 public:
  MigrationRunner(Connection& connection, ForeignKeyGuard& keys)
      : connection_(connection), keys_(keys) {}

  absl::Status Run(std::string_view sql) {
    ABSL_RETURN_IF_ERROR(connection_.CheckSupervision());
    ABSL_ASSIGN_OR_RETURN(const StatementKind kind, KindOfStatement(sql));
    switch (kind) {
      case StatementKind::kChange:
        return RunChange(sql);
      case StatementKind::kPragma:
        return RunPragma(sql);
      case StatementKind::kCreateSequenceTable:
        return CreateSequenceTable(connection_);
      case StatementKind::kBegin:
      case StatementKind::kCommit:
      case StatementKind::kSelectChanges:
        return absl::OkStatus();
    }
    std::unreachable();
  }

 private:
  absl::Status RunChange(std::string_view sql) {
    const auto run = [&] { return PrepareAndRun(connection_, sql); };
    return keys_.Run(sql, [&] { return keys_off_ ? WithoutForeignKeys(connection_, run) : run(); });
  }

  absl::Status RunPragma(std::string_view sql) {
    const std::optional<Pragma> pragma = Pragma::Parse(sql);
    const std::string name = pragma && pragma->value ? pragma->name : "";
    // A dump asks for this to create sqlite_sequence. The schema stays closed to writes.
    if (name == "writable_schema") return absl::OkStatus();
    if (name != "foreign_keys" && name != "defer_foreign_keys") {
      ABSL_ASSIGN_OR_RETURN(Statement statement, connection_.PrepareAfresh(sql, Trust::kUser));
      return statement.RunToEnd();
    }
    const std::optional<bool> on = pragma->AsBoolean();
    if (!on)
      return kInvalidPlan("PRAGMA ", name, " takes ON or OFF, not ", Excerpt(*pragma->value, 40));
    if (name == "foreign_keys") keys_off_ = !*on;
    // Checks that were put off stay so until the run ends: SQLite would forget what it had counted.
    const bool defers = name == "foreign_keys" ? keys_off_ : *on;
    return defers ? keys_.DeferChecks() : absl::OkStatus();
  }

  Connection& connection_;
  ForeignKeyGuard& keys_;
  bool keys_off_ = false;
};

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
    MigrationRunner runner(connection, keys);
    for (int i = 0; i < migration.statements_size(); ++i) {
      if (migration.statements(i).empty()) continue;
      ABSL_RETURN_IF_ERROR(
          AtStatement(runner.Run(migration.statements(i)), module, migration.version(), i));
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

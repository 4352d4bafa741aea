// inkwell check, checkpoint and vacuum.
#include "client/cli/command.h"
#include "storage/maintenance/check.h"

namespace inkwell::cli {
namespace {

absl::Status RunCheck(Session& session) {
  ABSL_ASSIGN_OR_RETURN(const v1::CheckResponse checked, session.client.Check(session.call));
  v1::StatementResult report = NewReport({"item", "value"});
  const auto add = [&](std::string_view item, const auto&... parts) {
    *report.add_rows() = BatchRow(item, absl::StrCat(parts...));
  };
  add("engine", "SQLite ", checked.engine_version());
  for (const v1::AppliedMigration& row : checked.migrations()) {
    add("migration", row.module(), " ", row.version(), " ", row.fingerprint());
  }
  for (const std::string& finding : checked.findings()) add("finding", finding);
  for (const std::string& part : checked.unchecked()) add("unchecked", part);
  const bool sound = checked.findings().empty();
  add("result", sound ? "ok" : "failed");
  ABSL_RETURN_IF_ERROR(session.output.Print(report));
  return sound ? absl::OkStatus() : storage::kCheckFailed(checked.findings(0));
}

absl::Status RunCheckpoint(Session& session) {
  ABSL_ASSIGN_OR_RETURN(const auto done, session.client.Checkpoint(session.call));
  v1::StatementResult report = NewReport({"complete", "wal_bytes"});
  *report.add_rows() = BatchRow(done.complete(), static_cast<int64_t>(done.wal_bytes()));
  return session.output.Print(report);
}

absl::Status RunVacuum(Session& session) {
  ABSL_ASSIGN_OR_RETURN(const auto done, session.client.Vacuum(session.call));
  v1::StatementResult report = NewReport({"bytes_before", "bytes_after"});
  *report.add_rows() =
      BatchRow(static_cast<int64_t>(done.bytes_before()), static_cast<int64_t>(done.bytes_after()));
  return session.output.Print(report);
}

}  // namespace

void AddMaintenanceCommands(Commands& commands, CLI::App& app) {
  commands.Add(app, "check", "Check integrity and foreign keys; exit 1 on a finding", RunCheck);
  commands.Add(app, "checkpoint", "Copy the WAL into the database file", RunCheckpoint);
  commands.Add(app, "vacuum", "Give free pages back to the disk; writes wait", RunVacuum);
}

}  // namespace inkwell::cli

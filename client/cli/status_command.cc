// inkwell status and health: what the daemon is doing, its modules and its settings.
#include "client/cli/command.h"

namespace inkwell::cli {
namespace {

v1::StatementResult StateReport(const v1::GetStatusResponse& status) {
  v1::StatementResult report = NewReport({"status", "value"});
  const auto text = [&](std::string_view name, std::string_view value) {
    *report.add_rows() = BatchRow(name, value);
  };
  const auto number = [&](std::string_view name, uint64_t value) {
    *report.add_rows() = BatchRow(name, static_cast<int64_t>(value));
  };
  text("version", status.version());
  text("engine_version", status.engine_version());
  text("profile", status.profile());
  text("writer", status.read_only() ? "none" : status.writer_halted() ? "halted" : "running");
  number("uptime_ms", status.uptime_ms());
  number("file_bytes", status.file_bytes());
  number("wal_bytes", status.wal_bytes());
  if (!status.wal_held_by().empty()) text("wal_held_by", status.wal_held_by());
  number("queued_writes", status.queued_writes());
  number("queued_write_bytes", status.queued_write_bytes());
  number("queued_reads", status.queued_reads());
  number("running_reads", status.running_reads());
  number("open_write_transactions", status.open_write_transactions());
  number("open_read_transactions", status.open_read_transactions());
  number("oldest_reader_ms", status.oldest_reader_ms());
  if (status.has_position()) {
    text("position", absl::StrCat(absl::Hex(status.position(), absl::kZeroPad16)));
    number("position_age_ms", status.position_age_ms());
  }
  if (status.has_backup_age_ms()) number("backup_age_ms", status.backup_age_ms());
  return report;
}

absl::Status PrintDaemonStatus(Session& session) {
  ABSL_ASSIGN_OR_RETURN(const v1::GetStatusResponse status, session.client.GetStatus(session.call));
  ABSL_RETURN_IF_ERROR(session.output.Print(StateReport(status)));

  v1::StatementResult modules = NewReport({"module", "version"});
  for (const v1::AppliedMigration& latest : status.modules()) {
    *modules.add_rows() = BatchRow(latest.module(), int64_t{latest.version()});
  }
  if (!modules.rows().empty()) {
    ABSL_RETURN_IF_ERROR(session.output.Print(modules));
  }

  v1::StatementResult settings = NewReport({"setting", "source", "value"});
  for (const v1::Setting& setting : status.settings()) {
    const std::string_view source = setting.is_default() ? "default" : "given";
    *settings.add_rows() = BatchRow(setting.name(), source, setting.value());
  }
  return session.output.Print(settings);
}

}  // namespace

void AddStatusCommand(Commands& commands, CLI::App& app) {
  commands.Add(app, "status", "Show what the daemon is doing, and its settings", PrintDaemonStatus);
  commands.Add(app, "health", "Exit 1 unless the daemon answers and has not halted",
               [](Session& session) -> absl::Status {
                 ABSL_RETURN_IF_ERROR(session.client.CheckHealth(session.call));
                 return WriteStdout("serving\n");
               });
}

}  // namespace inkwell::cli

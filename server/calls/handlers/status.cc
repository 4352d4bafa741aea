#include "server/calls/handlers/status.h"

#include <map>

#include "base/text.h"
#include "base/version.h"
#include "storage/migrations/history.h"
#include "storage/sqlite/profile.h"

namespace inkwell::server {
namespace {

void ReportConfiguration(const Context& context, v1::GetStatusResponse& response) {
  const storage::Settings& settings = context.engine.settings();
  response.set_version(kVersion);
  response.set_engine_version(storage::EngineVersion());
  response.set_profile(storage::ProfileName(settings.durability));
  response.set_read_only(settings.read_only);
  for (const EffectiveFlag& flag : context.flags) {
    v1::Setting& setting = *response.add_settings();
    setting.set_name(flag.name);
    setting.set_value(Excerpt(flag.value, flag.value.size()));  // A path need not be UTF-8.
    setting.set_is_default(flag.is_default);
  }
}

void ReportActivity(const storage::Engine& engine, v1::GetStatusResponse& response) {
  constexpr std::chrono::milliseconds kMillisecond(1);
  const storage::Statistics now = engine.GetStatistics();
  response.set_writer_halted(engine.halted());
  response.set_uptime_ms(now.uptime / kMillisecond);
  response.set_file_bytes(now.file_bytes);
  response.set_wal_bytes(now.wal_bytes);
  response.set_wal_held_by(WalHolderName(now.wal_holder));
  response.set_queued_writes(now.queued_writes);
  response.set_queued_write_bytes(now.queued_write_bytes);
  response.set_queued_reads(now.queued_reads);
  response.set_running_reads(now.running_reads);
  response.set_open_write_transactions(now.open_write_transactions);
  response.set_open_read_transactions(now.open_read_transactions);
  response.set_oldest_reader_ms(now.oldest_reader / kMillisecond);
  if (now.position) response.set_position(*now.position);
  response.set_position_age_ms(now.position_age / kMillisecond);
  if (now.backup_age) response.set_backup_age_ms(*now.backup_age / kMillisecond);
}

absl::Status ReportModules(storage::Connection& connection, v1::GetStatusResponse& response) {
  ABSL_ASSIGN_OR_RETURN(const auto history, storage::ReadHistory(connection, ""));
  std::map<std::string_view, const v1::AppliedMigration*> latest;
  for (const v1::AppliedMigration& row : history) latest[row.module()] = &row;
  for (const auto& [module, row] : latest) *response.add_modules() = *row;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Plan> PlanGetStatus(const Context& context, const v1::GetStatusRequest& /*request*/,
                                   v1::GetStatusResponse& response) {
  const auto report = [&context, &response](storage::Connection& connection) -> absl::Status {
    ABSL_RETURN_IF_ERROR(ReportModules(connection, response));
    ReportConfiguration(context, response);
    ReportActivity(context.engine, response);
    return absl::OkStatus();
  };
  // With the planner's longer budget, since a read that is not brief would wait for the pool.
  // Migrations sync alone, so their history is always durable.
  const std::optional<absl::Status> outcome = context.reader->TryCompile(report);
  if (context.engine.settings().follow && outcome != absl::OkStatus()) {
    // The position matters most when the file cannot be read, so only the modules are left out.
    ReportConfiguration(context, response);
    ReportActivity(context.engine, response);
    return Plan{Access::kNone};
  }
  if (!outcome) return Plan{Access::kRead, report};
  ABSL_RETURN_IF_ERROR(*outcome);
  return Plan{Access::kNone};
}

std::string_view WalHolderName(storage::WalHolder holder) {
  switch (holder) {
    case storage::WalHolder::kLargeTransaction:
      return "a large transaction";
    case storage::WalHolder::kLongRead:
      return "a backup or long read";
    case storage::WalHolder::kOtherProcess:
      return "another process";
    case storage::WalHolder::kNothing:
      break;
  }
  return "";
}

}  // namespace inkwell::server

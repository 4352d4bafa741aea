#include "server/calls/handlers/maintenance.h"

#include <sqlite3.h>

#include <filesystem>

#include "storage/engine/backup_mark.h"
#include "storage/maintenance/vacuum.h"

namespace inkwell::server {

absl::StatusOr<Plan> PlanCheckpoint(const Context& context,
                                    const v1::CheckpointRequest& /*request*/,
                                    v1::CheckpointResponse& response) {
  const auto run = [&context, &response](storage::Connection& connection) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const bool complete, context.engine.Checkpoint());
    response.set_complete(complete);
    std::error_code error;
    const uintmax_t size = std::filesystem::file_size(
        sqlite3_filename_wal(sqlite3_db_filename(connection.handle(), "main")), error);
    if (error) return storage::kIoError("cannot measure the WAL: ", error.message());
    response.set_wal_bytes(size);
    return absl::OkStatus();
  };
  return Plan{Access::kOutsideTransaction, run};
}

absl::StatusOr<Plan> PlanVacuum(const Context& context, const v1::VacuumRequest& /*request*/,
                                v1::VacuumResponse& response) {
  const auto run = [&context, &response](storage::Connection& connection) -> absl::Status {
    ABSL_RETURN_IF_ERROR(storage::Vacuum(connection, response));
    return context.engine.Checkpoint().status();
  };
  return Plan{Access::kOutsideTransaction, run};
}

// A read-only daemon creates no file. The writer does it, since the disk may be slow.
absl::StatusOr<Plan> PlanRecordBackup(const Context& context,
                                      const v1::RecordBackupRequest& /*request*/,
                                      v1::RecordBackupResponse& /*response*/) {
  if (context.engine.settings().read_only) return Plan{Access::kNone};
  return Plan{Access::kWrite, [&context](storage::Connection&) {
                return storage::MarkBackup(context.engine.path());
              }};
}

}  // namespace inkwell::server

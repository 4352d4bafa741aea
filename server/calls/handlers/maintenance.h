#pragma once

#include "inkwell/v1/admin.pb.h"
#include "server/calls/method.h"

namespace inkwell::server {

absl::StatusOr<Plan> PlanCheckpoint(const Context& context, const v1::CheckpointRequest& request,
                                    v1::CheckpointResponse& response);
absl::StatusOr<Plan> PlanVacuum(const Context& context, const v1::VacuumRequest& request,
                                v1::VacuumResponse& response);

absl::StatusOr<Plan> PlanRecordBackup(const Context& context,
                                      const v1::RecordBackupRequest& request,
                                      v1::RecordBackupResponse& response);

}  // namespace inkwell::server

// SchemaService.
#pragma once

#include "inkwell/v1/schema.pb.h"
#include "server/calls/method.h"

namespace inkwell::server {

absl::StatusOr<Plan> PlanApplyMigrations(const Context& context,
                                         const v1::ApplyMigrationsRequest& request,
                                         v1::ApplyMigrationsResponse& response);

absl::StatusOr<Plan> PlanBaselineMigrations(const Context& context,
                                            const v1::BaselineMigrationsRequest& request,
                                            v1::BaselineMigrationsResponse& response);

absl::Status ListMigrations(storage::Connection& connection,
                            const v1::ListMigrationsRequest& request,
                            v1::ListMigrationsResponse& response);

}  // namespace inkwell::server

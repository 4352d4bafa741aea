#include "server/calls/handlers/schema.h"

#include "storage/migrations/apply.h"
#include "storage/migrations/baseline.h"
#include "storage/migrations/plan.h"
#include "storage/sql/templates.h"

namespace inkwell::server {

absl::StatusOr<Plan> PlanApplyMigrations(const Context& /*context*/,
                                         const v1::ApplyMigrationsRequest& request,
                                         v1::ApplyMigrationsResponse& response) {
  ABSL_RETURN_IF_ERROR(storage::CheckModuleId(request.module()));
  ABSL_RETURN_IF_ERROR(storage::CheckMigrations(request.module(), request.migrations()));
  const auto run = [&request, &response](storage::Connection& connection) {
    const auto apply = [&]() -> absl::Status {
      ABSL_ASSIGN_OR_RETURN(const auto rows, storage::ApplyMigrations(connection, request.module(),
                                                                      request.migrations()));
      if (rows.empty()) return absl::OkStatus();
      response.mutable_applied()->Assign(rows.begin(), rows.end());
      return storage::FindBrokenTemplates(connection, *response.mutable_broken_templates());
    };
    return request.dry_run() ? storage::Rehearse(connection, apply) : apply();
  };
  return Plan{Access::kExclusiveWrite, run};
}

absl::StatusOr<Plan> PlanBaselineMigrations(const Context& /*context*/,
                                            const v1::BaselineMigrationsRequest& request,
                                            v1::BaselineMigrationsResponse& response) {
  ABSL_RETURN_IF_ERROR(storage::CheckModuleId(request.module()));
  ABSL_RETURN_IF_ERROR(storage::CheckMigrations(request.module(), request.migrations()));
  return Plan{Access::kExclusiveWrite, [&request, &response](storage::Connection& connection) {
                return storage::BaselineMigrations(connection, request, response);
              }};
}

absl::Status ListMigrations(storage::Connection& connection,
                            const v1::ListMigrationsRequest& request,
                            v1::ListMigrationsResponse& response) {
  ABSL_ASSIGN_OR_RETURN(const auto rows, storage::ReadHistory(connection, request.module()));
  response.mutable_migrations()->Assign(rows.begin(), rows.end());
  return absl::OkStatus();
}

}  // namespace inkwell::server

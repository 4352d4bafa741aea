#include "server/calls/handlers/entity.h"

#include "storage/entities/batch.h"
#include "storage/entities/read.h"
#include "storage/entities/registry.h"

namespace inkwell::server {

absl::StatusOr<Plan> PlanUpsertEntities(const Context& context,
                                        const v1::UpsertEntitiesRequest& request,
                                        v1::UpsertEntitiesResponse& response) {
  storage::EntityBatch batch(request, context.engine.settings());
  std::shared_ptr<const storage::Mapping> mapping;
  const std::optional<absl::Status> found =
      context.reader->TryRead([&](storage::Connection& connection) -> absl::Status {
        ABSL_ASSIGN_OR_RETURN(mapping, storage::GetMapping(connection, request.entity_name()));
        return absl::OkStatus();
      });
  if (found) {  // If not, the writer prepares the batch.
    ABSL_RETURN_IF_ERROR(*found);
    ABSL_RETURN_IF_ERROR(batch.Prepare(std::move(mapping)));
  }
  auto stopped = batch.atomic() ? nullptr : std::make_unique<absl::Status>();
  auto run = [&context, &response, batch = std::move(batch),
              stopped = stopped.get()](storage::Connection& connection) mutable {
    absl::Status never_stopped;
    return batch.Apply(connection, context.MaxResponseSize(), response,
                       stopped != nullptr ? *stopped : never_stopped);
  };
  return Plan{request.writes().empty() ? Access::kRead : Access::kWrite, std::move(run),
              std::move(stopped)};
}

absl::StatusOr<Plan> PlanListEntities(const Context& context,
                                      const v1::ListEntitiesRequest& request,
                                      v1::ListEntitiesResponse& response) {
  return Plan{Access::kRead, [&](storage::Connection& connection) {
                return storage::ListEntities(connection, request, context.MaxResponseSize(),
                                             response);
              }};
}

}  // namespace inkwell::server

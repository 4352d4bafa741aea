#pragma once

#include "inkwell/v1/entity.pb.h"
#include "server/calls/method.h"

namespace inkwell::server {

absl::StatusOr<Plan> PlanUpsertEntities(const Context& context,
                                        const v1::UpsertEntitiesRequest& request,
                                        v1::UpsertEntitiesResponse& response);

absl::StatusOr<Plan> PlanListEntities(const Context& context,
                                      const v1::ListEntitiesRequest& request,
                                      v1::ListEntitiesResponse& response);

}  // namespace inkwell::server

#pragma once

#include "inkwell/v1/relation.pb.h"
#include "server/calls/method.h"

namespace inkwell::server {

absl::StatusOr<Plan> PlanCompileRelation(const Context& context,
                                         const v1::CompileRelationRequest& request,
                                         v1::CompileRelationResponse& response);

}  // namespace inkwell::server

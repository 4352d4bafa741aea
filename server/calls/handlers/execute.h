#pragma once

#include "inkwell/v1/statement.pb.h"
#include "server/calls/method.h"

namespace inkwell::server {

absl::StatusOr<Plan> PlanExecute(const Context& context, const v1::ExecuteRequest& request,
                                 v1::ExecuteResponse& response);

}  // namespace inkwell::server

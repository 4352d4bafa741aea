#pragma once

#include "inkwell/v1/commit.pb.h"
#include "server/calls/method.h"

namespace inkwell::server {

absl::StatusOr<Plan> PlanCommit(const Context& context, const v1::CommitRequest& request,
                                v1::CommitResponse& response);

}  // namespace inkwell::server

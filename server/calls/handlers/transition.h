#pragma once

#include "inkwell/v1/transition.pb.h"
#include "server/calls/method.h"

namespace inkwell::server {

absl::StatusOr<Plan> PlanCommitTransition(const Context& context,
                                          const v1::CommitTransitionRequest& request,
                                          v1::CommitTransitionResponse& response);
absl::StatusOr<Plan> PlanFindTransition(const Context& context,
                                        const v1::FindTransitionRequest& request,
                                        v1::FindTransitionResponse& response);
absl::StatusOr<Plan> PlanFindCreation(const Context& context,
                                      const v1::FindCreationRequest& request,
                                      v1::FindCreationResponse& response);

}  // namespace inkwell::server

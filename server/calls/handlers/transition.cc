#include "server/calls/handlers/transition.h"

#include "storage/outbox/emit.h"
#include "storage/transitions/decision.h"

namespace inkwell::server {
namespace {

template <Access kAccess, auto kOperation, typename Request, typename Response>
absl::StatusOr<Plan> PlanWithIdentity(const Request& request, Response& response) {
  ABSL_ASSIGN_OR_RETURN(storage::TransitionIdentity identity, storage::IdentityOf(request));
  return Plan{kAccess, [&, identity = std::move(identity)](storage::Connection& connection) {
                return kOperation(connection, request, identity, response);
              }};
}

}  // namespace

absl::StatusOr<Plan> PlanCommitTransition(const Context& context,
                                          const v1::CommitTransitionRequest& request,
                                          v1::CommitTransitionResponse& response) {
  ABSL_RETURN_IF_ERROR(storage::CheckEnvelopes(request.envelopes(), context.engine.settings()));
  return PlanWithIdentity<Access::kWrite, storage::CommitTransition>(request, response);
}

absl::StatusOr<Plan> PlanFindTransition(const Context& /*context*/,
                                        const v1::FindTransitionRequest& request,
                                        v1::FindTransitionResponse& response) {
  return PlanWithIdentity<Access::kRead, storage::FindTransition>(request, response);
}

absl::StatusOr<Plan> PlanFindCreation(const Context& /*context*/,
                                      const v1::FindCreationRequest& request,
                                      v1::FindCreationResponse& response) {
  return PlanWithIdentity<Access::kRead, storage::FindCreation>(request, response);
}

}  // namespace inkwell::server

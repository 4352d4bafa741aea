#include "server/calls/handlers/relation.h"

#include "storage/relations/operations.h"

namespace inkwell::server {

absl::StatusOr<Plan> PlanCompileRelation(const Context& context,
                                         const v1::CompileRelationRequest& request,
                                         v1::CompileRelationResponse& response) {
  if (request.template_name().empty())
    return Direct<Access::kRead, storage::CompileRelation>(context, request, response);
  ABSL_RETURN_IF_ERROR(Permit(context.role, Role::kAdmin, "storing a template"));
  return Direct<Access::kWrite, storage::CompileRelation>(context, request, response);
}

}  // namespace inkwell::server

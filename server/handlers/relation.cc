#include "server/handlers/relation.h"

#include "storage/relations/operations.h"

namespace inkwell::server {

absl::StatusOr<Plan> PlanCompileRelation(const Context& context,
                                         const v1::CompileRelationRequest& request,
                                         v1::CompileRelationResponse& response) {
  return request.template_name().empty()
             ? Direct<Access::kRead, storage::CompileRelation>(context, request, response)
             : Direct<Access::kWrite, storage::CompileRelation>(context, request, response);
}

}  // namespace inkwell::server

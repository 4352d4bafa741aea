#include "server/calls/handlers/execute.h"

#include "storage/outbox/emit.h"
#include "storage/sql/execute.h"
#include "storage/sql/idempotency.h"

namespace inkwell::server {
namespace {

absl::StatusOr<Access> AccessFor(const Context& context, const v1::ExecuteRequest& request) {
  if (request.read_only()) return Access::kRead;
  if (!request.emit().empty() || request.has_acknowledge()) return Access::kWrite;
  // A replay must not depend on whether its statements still compile.
  if (!request.idempotency_key().empty()) return Access::kWrite;
  bool writes = false;
  const std::optional<absl::Status> compiled =
      context.reader->TryCompile([&](storage::Connection& connection) -> absl::Status {
        ABSL_ASSIGN_OR_RETURN(writes, storage::Writes(connection, request));
        return absl::OkStatus();
      });
  const bool has_writer = !context.engine.settings().read_only;
  if (!compiled && (context.role < Role::kWrite || !has_writer)) return Access::kRead;
  // The writer can run anything: also what is slow to compile, and what needs a table that a write
  // ahead of it will create.
  if (!compiled || (!compiled->ok() && context.follows_pending_writes && has_writer)) {
    return Access::kWrite;
  }
  ABSL_RETURN_IF_ERROR(*compiled);
  return writes ? Access::kWrite : Access::kRead;
}

}  // namespace

absl::StatusOr<Plan> PlanExecute(const Context& context, const v1::ExecuteRequest& request,
                                 v1::ExecuteResponse& response) {
  ABSL_RETURN_IF_ERROR(storage::CheckEnvelopes(request.emit(), context.engine.settings()));
  ABSL_ASSIGN_OR_RETURN(const Access access, AccessFor(context, request));
  std::string hash = request.idempotency_key().empty() ? "" : storage::HashRequest(request);
  return Plan{access, [&, hash = std::move(hash)](storage::Connection& connection) {
                return storage::Execute(connection, request, hash, context.MaxResponseSize(),
                                        response);
              }};
}

}  // namespace inkwell::server

#include "server/calls/handlers/commit.h"

#include "storage/commits/commit_store.h"

namespace inkwell::server {

absl::StatusOr<Plan> PlanCommit(const Context& context, const v1::CommitRequest& request,
                                v1::CommitResponse& response) {
  if (context.engine.settings().durability != storage::Durability::kFull) {
    return storage::kNeedsFullDurability(
        "a receipt must survive a power failure; start the daemon with --durability full");
  }
  ABSL_ASSIGN_OR_RETURN(storage::Intent intent,
                        storage::Intent::From(request, context.engine.settings()));
  const Access access = intent.guards_are_written ? Access::kWrite : Access::kRead;
  return Plan{access, [&response, intent = std::move(intent)](storage::Connection& connection) {
                return storage::Commit(connection, intent, response);
              }};
}

}  // namespace inkwell::server

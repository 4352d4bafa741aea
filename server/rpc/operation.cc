#include "server/rpc/operation.h"

namespace inkwell::server {

size_t Context::MaxResponseSize() const {
  // Writes must keep their order, so they cannot be paused for a client that does not read.
  constexpr size_t kUnsentBytesToRefuse = 64 * storage::kMiB;
  constexpr size_t kSmallResponse = 4 * storage::kKiB;
  const size_t usual = engine.settings().max_response_size;
  const bool flooded = unsent_bytes != nullptr && *unsent_bytes > kUnsentBytesToRefuse;
  return flooded ? std::min(kSmallResponse, usual) : usual;
}

Operation::Operation(EventLoop& loop)
    : loop_(loop),
      arena_(first_block_, sizeof(first_block_)),
      context_{loop.engine(), loop.reader()} {}

std::optional<absl::Status> Operation::Start(const Method& method, const Message& request,
                                             Message& response, size_t request_size) {
  if (loop_.draining()) return storage::ShuttingDown();
  if (auto permitted = Permit(context_.role, method.role, method.name); !permitted.ok())
    return permitted;
  absl::StatusOr<Plan> plan = method.plan(context_, request, response);
  if (!plan.ok()) return plan.status();
  plan_ = *std::move(plan);
  response_ = &response;
  if (plan_.access == Access::kRead) {
    auto outcome = loop_.reader().TryRead([this](auto& connection) { return Run(connection); });
    if (outcome) return outcome;
  } else if (auto permitted = Permit(context_.role, Role::kWrite, "writing"); !permitted.ok()) {
    return permitted;
  }
  may_change_schema = context_.role == Role::kAdmin;
  // Long strings are not on the arena; they are about as large as on the wire.
  bytes = std::max<size_t>(request_size, arena_.SpaceAllocated());
  outside_transaction = plan_.access == Access::kOutsideTransaction;
  exclusive = outside_transaction || plan_.access == Access::kExclusiveWrite;
  return std::nullopt;
}

storage::Engine::Side Operation::side() const {
  return plan_.access == Access::kRead ? storage::Engine::Side::kRead
                                       : storage::Engine::Side::kWrite;
}

absl::Status Operation::Run(storage::Connection& connection) {
  if (std::exchange(has_run_, true)) response_->Clear();
  return plan_.run(connection);
}

bool Operation::MayStart() const {
  return context_.unsent_bytes == nullptr || *context_.unsent_bytes < kUnsentBytesToPause;
}

void Operation::Finish(absl::Status status) {
  if (status.ok() && plan_.status_after_commit) status = *plan_.status_after_commit;
  status_ = std::move(status);
  loop_.Post([this] { OnFinished(std::exchange(status_, {})); });
}

}  // namespace inkwell::server

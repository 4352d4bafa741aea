#include "server/calls/handlers/transact_call.h"

namespace inkwell::server {

void TransactCall::OnMessage(Received message) {
  Receive<v1::TransactRequest>(std::move(message), std::bind_front(&TransactCall::OnRequest, this));
}

void TransactCall::OnRequest(absl::StatusOr<const v1::TransactRequest*> parsed) {
  using Side = storage::Engine::Side;
  if (!parsed.ok()) return Abandon(parsed.status());
  const v1::TransactRequest* request = *parsed;
  request_ = request;
  if (begun()) return Step();
  const bool write = request->begin() == v1::TransactRequest::BEGIN_WRITE;
  if (!write && request->begin() != v1::TransactRequest::BEGIN_READ) {
    return Finish(storage::kInvalidRequest("the first request must have `begin`"));
  }
  Begin(write ? Side::kWrite : Side::kRead, std::chrono::milliseconds(request->idle_timeout_ms()),
        /*may_stall=*/write && request->finish() == v1::TransactRequest::FINISH_UNSPECIFIED);
}

void TransactCall::OnEndOfInput() {
  Abandon(storage::kNotCommitted("the stream ended without `finish`, so it was rolled back"));
}

void TransactCall::Abandon(absl::Status status) {
  if (!begun()) return Finish(std::move(status));
  request_ = std::move(status);
  Step();
}

absl::StatusOr<SessionCall::Then> TransactCall::RunStep(storage::Connection& connection) {
  ABSL_ASSIGN_OR_RETURN(const v1::TransactRequest* request, request_);
  Charge charge(loop().limits());
  google::protobuf::Arena arena;
  auto& response = *google::protobuf::Arena::Create<v1::TransactResponse>(&arena);
  const auto charge_results = [&] { return charge.TrySet(arena.SpaceAllocated()); };
  const storage::Supervision supervision(connection, charge_results);
  ABSL_RETURN_IF_ERROR(transaction_.Run(connection, *request, response));
  response.set_committed(request->finish() == v1::TransactRequest::FINISH_COMMIT);
  ABSL_RETURN_IF_ERROR(SetReply(response.SerializeAsString()));
  if (request->finish() == v1::TransactRequest::FINISH_UNSPECIFIED) return Then::kContinue;
  return response.committed() ? Then::kCommit : Then::kRollback;
}

}  // namespace inkwell::server

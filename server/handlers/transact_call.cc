#include "server/handlers/transact_call.h"

namespace inkwell::server {

void TransactCall::OnMessage(ReceivedBytes message) {
  using Side = storage::Engine::Side;
  arena_.Reset();
  auto* request = google::protobuf::Arena::Create<v1::TransactRequest>(&arena_);
  if (auto parsed = ParseRequest(message.view(), engine().settings(), *request); !parsed.ok()) {
    return Abandon(parsed);
  }
  request_ = request;
  if (begun()) return Step();
  const bool write = request->begin() == v1::TransactRequest::BEGIN_WRITE;
  if (!write && request->begin() != v1::TransactRequest::BEGIN_READ) {
    return Finish(storage::kInvalidRequest("the first request must have `begin`"));
  }
  Begin(write ? Side::kWrite : Side::kRead, message.view().size(),
        std::chrono::milliseconds(request->idle_timeout_ms()));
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
  auto& response = *google::protobuf::Arena::Create<v1::TransactResponse>(&arena_);
  ABSL_RETURN_IF_ERROR(transaction_.Run(connection, *request, response));
  response.set_committed(request->finish() == v1::TransactRequest::FINISH_COMMIT);
  SetReply(response.SerializeAsString());
  if (request->finish() == v1::TransactRequest::FINISH_UNSPECIFIED) return Then::kContinue;
  return response.committed() ? Then::kCommit : Then::kRollback;
}

}  // namespace inkwell::server

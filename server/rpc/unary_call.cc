#include "server/rpc/unary_call.h"

#include "proto/support/transport.h"

namespace inkwell::server {

void UnaryCall::AskForCaller(void* tag) {
  const Route& route = endpoint().route;
  route.service->RequestAsyncUnary(route.index, &context(), &received_, &responder_, loop().queue(),
                                   loop().queue(), tag);
}

void UnaryCall::OnStart() {
  timer_.Start(endpoint().route.observer);
  const std::optional<absl::Status> outcome = Dispatch();
  loop().reader().Release();
  outcome ? Reply(*outcome) : Hold();
}

std::optional<absl::Status> UnaryCall::Dispatch() {
  const Route& route = endpoint().route;
  // A stranger's bytes are not even parsed.
  if (role() == Role::kNobody) return Permit(role(), route.method.role, route.method.name);
  handler_context().role = role();
  handler_context().flags = endpoint().services.flags();
  Message* request = route.request_prototype->New(&arena());
  response_ = route.response_prototype->New(&arena());
  const ReceivedBytes received(received_);
  const size_t size = received.view().size();
  if (auto parsed = ParseRequest(received.view(), engine().settings(), *request); !parsed.ok()) {
    return parsed;
  }
  if (auto outcome = Start(route.method, *request, *response_, size)) return outcome;
  if (auto room = engine().CheckRoom(side(), bytes); !room.ok()) return room;
  deadline = CallerDeadline();
  if (deadline.time == storage::TimePoint::max() && route.method.has_default_deadline) {
    deadline.time = storage::Clock::now() + engine().settings().default_deadline;
  }
  engine().Submit(side(), this);
  return std::nullopt;
}

void UnaryCall::OnFinished(const absl::Status& status) {
  Reply(status);
  Release();
}

void UnaryCall::Reply(const absl::Status& status) {
  timer_.Stop(status.code());
  if (!status.ok()) return responder_.FinishWithError(ToGrpcStatus(status), replied_.Arm());
  responder_.Finish(ToByteBuffer(response_->SerializeAsString()), grpc::Status::OK, replied_.Arm());
}

}  // namespace inkwell::server

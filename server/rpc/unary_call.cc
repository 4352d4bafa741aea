#include "server/rpc/unary_call.h"

#include "proto/support/transport.h"

namespace inkwell::server {

void UnaryCall::AskForCaller(void* tag) {
  const Route& route = endpoint().route;
  route.service->RequestAsyncUnary(route.index, &context(), &received_, &responder_, loop().queue(),
                                   loop().queue(), tag);
}

void UnaryCall::OnStart(const absl::Status& admitted) {
  const Route& route = endpoint().route;
  timer_.Start(route.observer);
  // A stranger's bytes are not even parsed.
  if (role() == Role::kNobody) return Reply(Permit(role(), route.method.role, route.method.name));
  if (!admitted.ok()) return Reply(admitted);
  if (!received_.Valid()) return Reply(NoRequest());
  handler_context().role = role();
  handler_context().flags = endpoint().services.flags();
  if (received_.Length() <= kSmallMessage) {
    Hold();
    return loop().Gather([this] {
      Dispatch(Prepare());
      Release();
    });
  }
  if (auto room = charge().TrySet(received_.Length()); !room.ok()) return Reply(room);
  RunAside<Outcome>(
      [this](storage::QuickReader& reader) {
        handler_context().reader = &reader;
        return Prepare();
      },
      [this](const Outcome& outcome) { Dispatch(outcome); });
}

Operation::Outcome UnaryCall::Prepare() {
  const Route& route = endpoint().route;
  Message* request = route.request_prototype->New(&arena());
  response_ = route.response_prototype->New(&arena());
  if (auto parsed = Parse(ReceivedBytes(received_).view(), *request); !parsed.ok()) return parsed;
  return Start(route.method, *request, *response_);
}

void UnaryCall::Dispatch(const Outcome& outcome) {
  if (outcome) return Reply(*outcome);
  if (auto room = engine().CheckRoom(side(), bytes); !room.ok()) return Reply(room);
  deadline = CallerDeadline();
  if (deadline.time == storage::TimePoint::max() && endpoint().route.method.has_default_deadline) {
    deadline.time = storage::Clock::now() + engine().settings().default_deadline;
  }
  Hold();
  engine().Submit(side(), this);
}

void UnaryCall::OnFinished(const absl::Status& status) {
  Reply(status);
  Release();
}

void UnaryCall::Reply(const absl::Status& status) {
  timer_.Stop(status.code());
  if (status.ok()) {
    std::string reply = response_->SerializeAsString();
    reply_size_ = reply.size();
    responder_.Finish(ToByteBuffer(std::move(reply)), grpc::Status::OK, replied_.Arm());
  } else {
    responder_.FinishWithError(ToGrpcStatus(status), replied_.Arm());
  }
  received_.Clear();
  Discard();
  charge().Set(reply_size_);
}

std::optional<Call::Backlog> UnaryCall::backlog() const {
  if (!replied_.armed()) return std::nullopt;
  return Backlog{reply_size_};
}

}  // namespace inkwell::server

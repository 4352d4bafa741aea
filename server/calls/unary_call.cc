#include "server/calls/unary_call.h"

namespace inkwell::server {

void UnaryCall::OnMessage(Received message) {
  if (message->size() <= kSmallMessage) {
    return loop().Defer(
        Loop::When::kAfterArrivals,
        [this, hold = Hold(*this), message = std::move(message)] { Dispatch(Prepare(*message)); });
  }
  const size_t size = message->size();
  if (auto room = KeepUnparsed(*message); !room.ok()) return Reply(room);
  RunAside<Outcome>(
      size, /*holds_others_up=*/false,
      [this, message = std::move(message)](storage::QuickReader& reader) {
        handler_context().reader = &reader;
        return Prepare(*message);
      },
      [this](const Outcome& outcome) {
        ForgetUnparsed();
        Dispatch(outcome);
      });
}

Operation::Outcome UnaryCall::Prepare(Incoming& message) {
  Message* request = route().request_prototype->New(&arena());
  response_ = route().response_prototype->New(&arena());
  if (auto parsed = Parse(message.bytes(), *request); !parsed.ok()) return parsed;
  return Operation::Start(route().method, *request, *response_);
}

void UnaryCall::Dispatch(const Outcome& outcome) {
  if (outcome) return Reply(*outcome);
  if (auto room = engine().CheckRoom(side(), bytes); !room.ok()) return Reply(room);
  deadline = CallerDeadline();
  if (deadline.time == storage::TimePoint::max() && route().method.has_default_deadline) {
    deadline.time = storage::Clock::now() + engine().settings().default_deadline;
  }
  engine().Submit(side(), HandOver());
}

void UnaryCall::Reply(const absl::Status& status) {
  status.ok() ? FinishWith(response_->SerializeAsString()) : Call::Finish(status);
  Discard();
}

}  // namespace inkwell::server

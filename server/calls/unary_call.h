#pragma once

#include "server/calls/call.h"
#include "server/calls/operation.h"

namespace inkwell::server {

// A call of one request and one response.
class UnaryCall final : public Call, private Operation {
 public:
  explicit UnaryCall(Arrival arrival)
      : Call(std::move(arrival)), Operation(static_cast<Call&>(*this)) {}

 private:
  void OnMessage(Received message) override;
  void OnShuttingDown() override {}  // The engine ends what it has taken.
  void OnFinished(const absl::Status& status) override { Reply(status); }

  Outcome Prepare(Incoming& message);
  // Replies, or queues the operation.
  void Dispatch(const Outcome& outcome);
  void Reply(const absl::Status& status);

  Message* response_ = nullptr;
};

}  // namespace inkwell::server

#pragma once

#include <utility>

#include "server/calls/call.h"

namespace inkwell::server {

// A unary call that its loop answers at once, with no connection, no queue and no room in
// --max-call-memory. `kAnswer` is `absl::Status(storage::Engine&, const Request&, Response&)`, and
// must not wait.
template <auto kAnswer>
class InstantCall final : public Call {
 public:
  explicit InstantCall(Arrival arrival) : Call(std::move(arrival)) {}

 private:
  void OnMessage(Received message) override { Answer(*message, kAnswer); }

  template <typename Request, typename Response>
  void Answer(Incoming& message,
              absl::Status (*answer)(storage::Engine&, const Request&, Response&)) {
    Request request;
    Response response;
    absl::Status status = ParseSmallRequest(message.bytes(), request);
    if (status.ok()) status = answer(engine(), request, response);
    status.ok() ? FinishWith(response.SerializeAsString()) : Finish(std::move(status));
  }
};

}  // namespace inkwell::server

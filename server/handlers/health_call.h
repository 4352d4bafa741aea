#pragma once

#include <optional>
#include <string>

#include "grpc/health/v1/health.pb.h"
#include "server/rpc/stream_call.h"

namespace inkwell::server {

// gRPC's standard Health.Check and Health.Watch. The stock service would bring polling threads of
// its own, which take socket events away from the event loops, and could not tell if a loop hung.
class HealthCall final : public StreamCall {
 public:
  explicit HealthCall(const Endpoint& endpoint) : StreamCall(endpoint) {}

  void OnWriterHalted() override { Report(); }

 private:
  using Response = grpc::health::v1::HealthCheckResponse;

  void OnMessage(ReceivedBytes message) override;
  void OnShuttingDown() override;
  void Report();

  std::optional<bool> service_known_;  // Once the request has come.
  Response::ServingStatus reported_ = Response::UNKNOWN;
};

}  // namespace inkwell::server

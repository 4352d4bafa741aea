#pragma once

#include <optional>
#include <string>

#include "grpc/health/v1/health.pb.h"
#include "server/calls/call.h"

namespace inkwell::server {

// gRPC's standard Health.Check and Health.Watch. The stock service would bring polling threads of
// its own, which take socket events away from the event loops, and could not tell if a loop hung.
class HealthCall final : public Call {
 public:
  explicit HealthCall(Arrival arrival) : Call(std::move(arrival)) {}

  void OnWriterHalted() override { Report(); }

 private:
  using Response = grpc::health::v1::HealthCheckResponse;

  void OnMessage(Received message) override;
  void OnShuttingDown() override;
  Response CurrentHealth() const;
  void Report();

  std::optional<bool> service_known_;  // Once the request has come.
  Response::ServingStatus reported_ = Response::UNKNOWN;
};

std::span<const Method> HealthMethods();

}  // namespace inkwell::server

#include "server/grpc/health_call.h"

namespace inkwell::server {

void HealthCall::OnMessage(Received message) {
  grpc::health::v1::HealthCheckRequest request;
  if (auto parsed = ParseSmallRequest(message->bytes(), request); !parsed.ok()) {
    return Finish(parsed);
  }
  service_known_ =
      request.service().empty() || loop().shared().routes.HasService(request.service());
  const bool watch = route().descriptor->server_streaming();
  if (!watch && !*service_known_) return Finish(absl::NotFoundError("there is no such service"));
  watch ? Report() : FinishWith(CurrentHealth().SerializeAsString());
}

void HealthCall::OnShuttingDown() {
  Report();
  Call::OnShuttingDown();
}

HealthCall::Response HealthCall::CurrentHealth() const {
  Response response;
  response.set_status(!*service_known_                         ? Response::SERVICE_UNKNOWN
                      : engine().halted() || loop().draining() ? Response::NOT_SERVING
                                                               : Response::SERVING);
  return response;
}

void HealthCall::Report() {
  if (!service_known_) return;
  const Response response = CurrentHealth();
  if (std::exchange(reported_, response.status()) != response.status()) {
    Write(response.SerializeAsString());
  }
}

std::span<const Method> HealthMethods() {
  static constexpr Method kMethods[] = {
      {"grpc.health.v1.Health.Check", Role::kNobody, nullptr, Call::New<HealthCall>},
      {"grpc.health.v1.Health.Watch", Role::kNobody, nullptr, Call::New<HealthCall>},
  };
  return kMethods;
}

}  // namespace inkwell::server

#include "server/handlers/health_call.h"

namespace inkwell::server {

void HealthCall::OnMessage(ReceivedBytes message) {
  grpc::health::v1::HealthCheckRequest request;
  if (auto parsed = ParseSmallRequest(message.view(), request); !parsed.ok()) {
    return Finish(parsed);
  }
  service_known_ = request.service().empty() || endpoint().services.Has(request.service());
  const bool watch = endpoint().route.descriptor->server_streaming();
  if (!watch && !*service_known_) return Finish(absl::NotFoundError("there is no such service"));
  Report();
  if (!watch) Finish(absl::OkStatus());
}

void HealthCall::OnShuttingDown() {
  Report();
  StreamCall::OnShuttingDown();
}

void HealthCall::Report() {
  if (!service_known_) return;
  Response response;
  response.set_status(!*service_known_                         ? Response::SERVICE_UNKNOWN
                      : engine().halted() || loop().draining() ? Response::NOT_SERVING
                                                               : Response::SERVING);
  if (std::exchange(reported_, response.status()) != response.status()) {
    Write(response.SerializeAsString());
  }
}

}  // namespace inkwell::server

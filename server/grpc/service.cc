#include "server/grpc/service.h"

namespace inkwell::server {

Services::Services(const Routes& routes, bool has_network) {
  for (const Route& route : routes.all()) {
    RawService& service = services_[route.descriptor->service()];
    const int index = service.Add(*route.descriptor, !route.descriptor->server_streaming());
    endpoints_.push_back({route, service, index, has_network});
  }
}

void Services::RegisterWith(grpc::ServerBuilder& builder) {
  for (auto& [descriptor, service] : services_) builder.RegisterService(&service);
}

void Services::Accept(EventLoop& loop) const {
  for (const Endpoint& endpoint : endpoints_) AwaitCaller(endpoint, loop);
}

}  // namespace inkwell::server

#include "server/rpc/service.h"

#include <absl/log/check.h>

#include <map>

#include "server/rpc/call.h"

namespace inkwell::server {

Services::Services(std::span<const Method> methods, const Gate& gate,
                   std::span<const EffectiveFlag> flags,
                   absl::FunctionRef<CallObserver*(std::string_view name)> observer_of)
    : gate_(gate), flags_(flags) {
  auto& factory = *google::protobuf::MessageFactory::generated_factory();
  std::map<const google::protobuf::ServiceDescriptor*, RawService*> by_descriptor;
  for (const Method& method : methods) {
    const auto* descriptor = google::protobuf::DescriptorPool::generated_pool()->FindMethodByName(
        absl::StrCat(method.name.starts_with("grpc.") ? "" : "inkwell.v1.", method.name));
    CHECK(descriptor != nullptr) << method.name;
    RawService*& service = by_descriptor[descriptor->service()];
    if (service == nullptr) service = services_.emplace_back(std::make_unique<RawService>()).get();
    routes_.push_back({method, descriptor, factory.GetPrototype(descriptor->input_type()),
                       factory.GetPrototype(descriptor->output_type()), service,
                       service->Add(*descriptor, method.plan != nullptr),
                       observer_of(method.name)});
  }
}

bool Services::Has(std::string_view service) const {
  return std::ranges::any_of(routes_, [&](const Route& route) {
    return route.descriptor->service()->full_name() == service;
  });
}

const Route* Services::FindUnary(const google::protobuf::Descriptor* request) const {
  const auto found = std::ranges::find_if(routes_, [&](const Route& route) {
    return route.method.plan != nullptr && route.descriptor->input_type() == request;
  });
  return found == routes_.end() ? nullptr : &*found;
}

void Services::Accept(EventLoop& loop) const {
  for (const Route& route : routes_) Call::Await({route, *this, loop});
}

}  // namespace inkwell::server

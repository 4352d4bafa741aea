#include "server/calls/routes.h"

#include <absl/log/check.h>

#include <algorithm>

#include "inkwell/v1/pipeline.pb.h"

namespace inkwell::server {

Routes::Routes(std::span<const Method> methods,
               absl::FunctionRef<CallObserver*(std::string_view name)> observer_of)
    : sql_observer_(observer_of(kSqlMethodName)) {
  auto& factory = *google::protobuf::MessageFactory::generated_factory();
  const auto& pool = *google::protobuf::DescriptorPool::generated_pool();
  for (const Method& method : methods) {
    const auto* descriptor = pool.FindMethodByName(absl::StrCat("inkwell.v1.", method.name));
    if (descriptor == nullptr) descriptor = pool.FindMethodByName(method.name);
    CHECK(descriptor != nullptr) << method.name;
    routes_.push_back({method, descriptor, factory.GetPrototype(descriptor->input_type()),
                       factory.GetPrototype(descriptor->output_type()), observer_of(method.name)});
  }
  const auto& requests = *v1::Call::descriptor()->FindOneofByName("request");
  for (int i = 0; i < requests.field_count(); ++i) {
    const auto* field = requests.field(i);
    pipelined_.resize(std::max<size_t>(pipelined_.size(), field->number() + 1));
    pipelined_[field->number()] = {FindUnary(field->message_type()), field,
                                   v1::Reply::descriptor()->FindFieldByName(field->name())};
  }
}

bool Routes::HasService(std::string_view service) const {
  return std::ranges::any_of(routes_, [&](const Route& route) {
    return route.descriptor->service()->full_name() == service;
  });
}

const Route* Routes::FindByPath(std::string_view path) const {
  const auto found = std::ranges::find_if(routes_, [&](const Route& route) {
    const auto& method = *route.descriptor;
    return path.ends_with(method.name()) &&
           path == absl::StrCat("/", method.service()->full_name(), "/", method.name());
  });
  return found == routes_.end() ? nullptr : &*found;
}

const Route* Routes::FindUnary(const google::protobuf::Descriptor* request) const {
  const auto found = std::ranges::find_if(routes_, [&](const Route& route) {
    return !route.descriptor->server_streaming() && route.descriptor->input_type() == request;
  });
  return found == routes_.end() ? nullptr : &*found;
}

}  // namespace inkwell::server

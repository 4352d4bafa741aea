#pragma once

#include <absl/functional/function_ref.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "server/rpc/call_timer.h"
#include "server/rpc/event_loop.h"
#include "server/rpc/method.h"

namespace inkwell::server {

class Services;

// A method with its descriptor looked up.
struct Route {
  Method method;
  const google::protobuf::MethodDescriptor* descriptor;
  const Message* request_prototype;
  const Message* response_prototype;
  RawService* service;
  int index;
  CallObserver* observer;  // Null without metrics.
};

// Where calls of one method arrive on one loop.
struct Endpoint {
  const Route& route;
  const Services& services;
  EventLoop& loop;
};

// The gRPC services for a table of methods. One that the table lacks answers UNIMPLEMENTED.
class Services {
 public:
  // `observer_of` is asked once for each method, and may give null.
  Services(std::span<const Method> methods, const Gate& gate, std::span<const EffectiveFlag> flags,
           absl::FunctionRef<CallObserver*(std::string_view name)> observer_of);

  const Gate& gate() const { return gate_; }
  std::span<const EffectiveFlag> flags() const { return flags_; }

  const std::vector<std::unique_ptr<RawService>>& all() const { return services_; }

  bool Has(std::string_view service) const;

  // The unary method that takes `request`. Null if there is none.
  const Route* FindUnary(const google::protobuf::Descriptor* request) const;

  // Begins to accept calls. Call it on the loop's thread, once the server has started.
  void Accept(EventLoop& loop) const;

 private:
  const Gate& gate_;
  const std::span<const EffectiveFlag> flags_;
  std::vector<std::unique_ptr<RawService>> services_;
  std::vector<Route> routes_;
};

}  // namespace inkwell::server

#pragma once

#include <absl/functional/function_ref.h>

#include <span>
#include <vector>

#include "server/calls/call_timer.h"
#include "server/calls/method.h"

namespace inkwell::server {

inline constexpr std::string_view kSqlMethodName = "PipelineService.Sql";

// A method with its descriptor looked up.
struct Route {
  Method method;
  const google::protobuf::MethodDescriptor* descriptor;
  const Message* request_prototype;
  const Message* response_prototype;
  CallObserver* observer;  // Null without metrics.
};

// All that a daemon serves.
class Routes {
 public:
  // How one field of v1::Call's `request` is served.
  struct Pipelined {
    const Route* route = nullptr;
    const google::protobuf::FieldDescriptor* request = nullptr;
    const google::protobuf::FieldDescriptor* response = nullptr;
  };

  // `observer_of` is asked once for each method, and may give null.
  Routes(std::span<const Method> methods,
         absl::FunctionRef<CallObserver*(std::string_view name)> observer_of);

  std::span<const Route> all() const { return routes_; }
  const Pipelined& pipelined(int field_number) const { return pipelined_[field_number]; }

  // For the requests of SQL sessions, which have no RPC of their own. Null without metrics.
  CallObserver* sql_observer() const { return sql_observer_; }

  bool HasService(std::string_view service) const;

  // By gRPC's name for it, "/package.Service/Method". Null if there is none.
  const Route* FindByPath(std::string_view path) const;

  // The unary method that takes `request`. Null if there is none.
  const Route* FindUnary(const google::protobuf::Descriptor* request) const;

 private:
  std::vector<Route> routes_;
  std::vector<Pipelined> pipelined_;
  CallObserver* sql_observer_;
};

}  // namespace inkwell::server

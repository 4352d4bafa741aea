#pragma once

#include <grpcpp/server_builder.h>

#include <map>
#include <vector>

#include "server/grpc/event_loop.h"
#include "server/grpc/port.h"

namespace inkwell::server {

// The gRPC services for a table of routes. A method that the table lacks answers UNIMPLEMENTED.
class Services {
 public:
  Services(const Routes& routes, bool has_network);

  void RegisterWith(grpc::ServerBuilder& builder);

  // Begins to accept calls. Call it on the loop's thread, once the server has started.
  void Accept(EventLoop& loop) const;

 private:
  std::map<const google::protobuf::ServiceDescriptor*, RawService> services_;
  std::vector<Endpoint> endpoints_;
};

}  // namespace inkwell::server

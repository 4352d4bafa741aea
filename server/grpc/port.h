// gRPC's end of each call.
#pragma once

#include "server/grpc/event_loop.h"

namespace inkwell::server {

// Where gRPC takes the calls of one route.
struct Endpoint {
  const Route& route;
  RawService& service;
  int index;
  bool has_network;  // If not, every caller is on a Unix socket.
};

// Takes the next caller at `endpoint` onto `loop`, and so on until the server shuts down.
void AwaitCaller(const Endpoint& endpoint, EventLoop& loop);

}  // namespace inkwell::server

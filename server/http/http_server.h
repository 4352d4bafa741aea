#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <vector>

#include "server/calls/loop.h"
#include "server/config/flags.h"
#include "server/listeners/listeners.h"

namespace inkwell::server {

// The listener of --http-listen.
class HttpServer {
 public:
  // Adds a loop to `loops` for each of `readers`. Those must outlive it, and serve once started.
  HttpServer(const Flags& flags, Shared& shared, storage::Engine& engine,
             std::vector<Loop::Readers> readers, std::vector<std::unique_ptr<Loop>>& loops);

  // Ends its connections and streams, while the loops still run.
  ~HttpServer();

  // Sets a port of 0 to the one that was chosen.
  absl::Status Listen(HostPort& address, size_t max_connections);

  // Call it each second.
  void Refresh();

 private:
  class Parts;  // Keeps Asio's headers out of the daemon.

  std::unique_ptr<Parts> parts_;
};

}  // namespace inkwell::server

#pragma once

#include <absl/status/statusor.h>
#include <grpcpp/server.h>

#include <filesystem>
#include <memory>
#include <vector>

#include "server/flags.h"
#include "server/rpc/event_loop.h"
#include "server/rpc/service.h"

namespace inkwell::server {

// The engine, the gRPC server and the event loops between them.
class Daemon {
 public:
  // Serves until it is destroyed.
  static absl::StatusOr<std::unique_ptr<Daemon>> Start(const Flags& flags);

  // Finishes or fails every call, within four seconds, and closes the database.
  ~Daemon();

 private:
  Daemon();
  absl::Status Listen(const Flags& flags);
  void Drain();

  const Services services_;
  std::unique_ptr<storage::Engine> engine_;
  std::vector<std::unique_ptr<EventLoop>> loops_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace inkwell::server

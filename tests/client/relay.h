// A server between a client and the daemon, at which a test loses or changes what they send.
#pragma once

#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/server.h>

#include <memory>
#include <string>
#include <vector>

#include "tests/support/daemon.h"

namespace inkwell::test {

// All that the daemon sent in one RPC.
struct Exchange {
  std::vector<std::string> messages;
  grpc::Status status;
};

// Sends one serialised message to the daemon's RPC at `path`.
Exchange CallWithBytes(const Daemon& daemon, const std::string& path, std::string message);

// It works only within its methods, so the client must call from another thread.
class Relay {
 public:
  explicit Relay(const Daemon& daemon);
  ~Relay();

  std::string address() const { return "unix:" + daemon_.directory().File("relay.sock"); }

  // Waits for an RPC, and takes its first message to the daemon.
  Exchange Forward();
  // Ends that RPC.
  void Answer(const Exchange& exchange);

 private:
  const Daemon& daemon_;
  grpc::AsyncGenericService service_;
  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<grpc::GenericServerContext> context_;
  std::unique_ptr<grpc::GenericServerAsyncReaderWriter> rpc_;
};

}  // namespace inkwell::test

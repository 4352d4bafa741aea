#pragma once

#include <grpcpp/support/async_unary_call.h>

#include "server/rpc/call.h"
#include "server/rpc/operation.h"

namespace inkwell::server {

class UnaryCall final : public Call, private Operation {
 public:
  explicit UnaryCall(const Endpoint& endpoint) : Call(endpoint), Operation(endpoint.loop) {}

 private:
  void AskForCaller(void* tag) override;
  void OnStart() override;
  void OnFinished(const absl::Status& status) override;

  // The outcome, unless the operation was queued.
  std::optional<absl::Status> Dispatch();
  void Reply(const absl::Status& status);

  CallTimer timer_;
  grpc::ByteBuffer received_;
  grpc::ServerAsyncResponseWriter<grpc::ByteBuffer> responder_{&context()};
  Message* response_ = nullptr;
  Tag replied_{*this, [](bool) {}};
};

}  // namespace inkwell::server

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
  void OnStart(const absl::Status& admitted) override;
  std::optional<Backlog> backlog() const override;
  void OnFinished(const absl::Status& status) override;

  Outcome Prepare();
  // Replies, or queues the operation.
  void Dispatch(const Outcome& outcome);
  void Reply(const absl::Status& status);

  CallTimer timer_;
  grpc::ByteBuffer received_;
  grpc::ServerAsyncResponseWriter<grpc::ByteBuffer> responder_{&context()};
  Message* response_ = nullptr;
  size_t reply_size_ = 0;
  Tag replied_{*this, [this](bool) { charge().Set(0); }};
};

}  // namespace inkwell::server

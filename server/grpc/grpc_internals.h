// The daemon's only use of what gRPC does not promise to keep.
#pragma once

#include <google/protobuf/descriptor.h>
#include <grpcpp/completion_queue.h>
#include <grpcpp/impl/service_type.h>

#include <deque>
#include <string>

namespace inkwell::server {

// Puts a tag on a completion queue, from any thread. It is a call that goes nowhere: gRPC completes
// an empty batch on it at once, on the thread that starts it, whereas an alarm would go by way of
// one of gRPC's own threads.
class Doorbell final : private grpc::internal::CompletionQueueTag {
 public:
  Doorbell(grpc::CompletionQueue& queue, void* tag);
  Doorbell(const Doorbell&) = delete;
  ~Doorbell() override;

  void Ring();

 private:
  bool FinalizeResult(void** tag, bool* ok) override;

  void* const tag_;
  grpc_channel* const channel_;
  grpc_call* const call_;
};

// A gRPC service made from its descriptor, whose messages arrive as bytes: parsing them ourselves
// gives arenas and clear errors.
class RawService final : public grpc::Service {
 public:
  // The method's index.
  int Add(const google::protobuf::MethodDescriptor& method, bool unary);

  using Service::RequestAsyncBidiStreaming;
  using Service::RequestAsyncUnary;

 private:
  std::deque<std::string> paths_;
};

}  // namespace inkwell::server

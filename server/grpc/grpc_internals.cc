#include "server/grpc/grpc_internals.h"

#include <absl/log/check.h>
#include <absl/strings/str_cat.h>
#include <grpc/grpc.h>

namespace inkwell::server {

Doorbell::Doorbell(grpc::CompletionQueue& queue, void* tag)
    : tag_(tag),
      channel_(grpc_lame_client_channel_create("doorbell", GRPC_STATUS_UNAVAILABLE, "")),
      call_(grpc_channel_create_call(channel_, nullptr, 0, queue.cq(),
                                     grpc_slice_from_static_string("/doorbell"), nullptr,
                                     gpr_inf_future(GPR_CLOCK_MONOTONIC), nullptr)) {}

Doorbell::~Doorbell() {
  grpc_call_unref(call_);
  grpc_channel_destroy(channel_);
}

void Doorbell::Ring() {
  CHECK_EQ(
      grpc_call_start_batch(call_, nullptr, 0, static_cast<CompletionQueueTag*>(this), nullptr),
      GRPC_CALL_OK);
}

bool Doorbell::FinalizeResult(void** tag, bool* /*ok*/) {
  *tag = tag_;
  return true;
}

int RawService::Add(const google::protobuf::MethodDescriptor& method, bool unary) {
  using grpc::internal::RpcMethod;
  paths_.push_back(absl::StrCat("/", method.service()->full_name(), "/", method.name()));
  // On the wire, every stream is a special case of a bidirectional one.
  AddMethod(new grpc::internal::RpcServiceMethod(
      paths_.back().c_str(), unary ? RpcMethod::NORMAL_RPC : RpcMethod::BIDI_STREAMING, nullptr));
  return static_cast<int>(paths_.size() - 1);
}

}  // namespace inkwell::server

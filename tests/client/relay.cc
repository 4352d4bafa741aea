#include "tests/client/relay.h"

#include <absl/log/check.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>

#include "base/queue_events.h"
#include "tests/support/raw_calls.h"

namespace inkwell::test {
namespace {

bool AwaitOperation(grpc::CompletionQueue& queue) {
  const auto event = AwaitEvent(queue, {}, gpr_time_from_seconds(60, GPR_TIMESPAN));
  CHECK(event) << "the other end has gone quiet";
  return event->ok;
}

}  // namespace

Exchange CallWithBytes(const Daemon& daemon, const std::string& path, std::string message) {
  grpc::CompletionQueue queue;
  grpc::ClientContext context;
  const auto rpc = grpc::GenericStub(Connect(daemon)).PrepareCall(&context, path, &queue);
  rpc->StartCall(&queue);
  if (AwaitOperation(queue)) {
    rpc->WriteLast(ToByteBuffer(std::move(message)), {}, &queue);
    AwaitOperation(queue);
  }
  Exchange exchange;
  for (grpc::ByteBuffer reply; rpc->Read(&reply, &queue), AwaitOperation(queue);) {
    exchange.messages.emplace_back(ReceivedBytes(reply).view());
  }
  rpc->Finish(&exchange.status, &queue);
  AwaitOperation(queue);
  return exchange;
}

Relay::Relay(const Daemon& daemon) : daemon_(daemon) {
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address(), grpc::InsecureServerCredentials());
  builder.RegisterAsyncGenericService(&service_);
  queue_ = builder.AddCompletionQueue();
  server_ = builder.BuildAndStart();
  CHECK(server_);
}

Relay::~Relay() {
  rpc_.reset();
  context_.reset();
  server_->Shutdown(std::chrono::system_clock::now());
  queue_->Shutdown();
  while (AwaitEvent(*queue_)) continue;
}

Exchange Relay::Forward() {
  rpc_.reset();
  context_ = std::make_unique<grpc::GenericServerContext>();
  rpc_ = std::make_unique<grpc::GenericServerAsyncReaderWriter>(context_.get());
  service_.RequestCall(context_.get(), rpc_.get(), queue_.get(), queue_.get(), this);
  CHECK(AwaitOperation(*queue_));
  grpc::ByteBuffer request;
  rpc_->Read(&request, this);
  CHECK(AwaitOperation(*queue_));
  return CallWithBytes(daemon_, context_->method(), std::string(ReceivedBytes(request).view()));
}

void Relay::Answer(const Exchange& exchange) {
  for (const std::string& message : exchange.messages) {
    rpc_->Write(ToByteBuffer(message), this);
    AwaitOperation(*queue_);
  }
  rpc_->Finish(exchange.status, this);
  AwaitOperation(*queue_);
}

}  // namespace inkwell::test

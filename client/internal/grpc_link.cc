#include "client/internal/grpc_link.h"

#include "base/transport.h"

namespace inkwell::client_internal {

GrpcLink::GrpcLink(Owner& owner, Connection& connection, grpc::CompletionQueue& queue,
                   const Rpc& rpc)
    : Link(owner), rpc_(rpc), queue_(queue), attempt_(connection.NewAttempt(rpc.deadline)) {
  started_ = rpc.connection_just_answered && attempt_.reuses_connection;
  if (started_) return;
  stream_ =
      grpc::GenericStub(attempt_.channel).PrepareCall(attempt_.context.get(), rpc.path, &queue);
  stream_->StartCall(on_started_.get());
}

void GrpcLink::Write(std::string message) {
  const grpc::ByteBuffer buffer = ToByteBuffer(std::move(message));
  if (stream_) {
    grpc::WriteOptions options;
    if (rpc_.unary) options.set_last_message();
    writing_ = true;
    return stream_->Write(buffer, options, on_written_.get());
  }
  broken_ = true;
  // gRPC keeps the reader with the call.
  const auto reader = grpc::GenericStub(attempt_.channel)
                          .PrepareUnaryCall(attempt_.context.get(), rpc_.path, buffer, &queue_);
  reader->StartCall();
  reader->Finish(&incoming_, &status_, on_answered_.get());
}

void GrpcLink::Cancel() { attempt_.context->TryCancel(); }

std::optional<grpc::Status> GrpcLink::ending() const {
  return ended_ && !writing_ ? std::optional(status_) : std::nullopt;
}

void GrpcLink::AwaitStatus() {
  broken_ = true;
  stream_->Finish(&status_, on_ended_.get());
}

void GrpcLink::DeliverIncoming() {
  const auto message = std::make_shared<const ReceivedBytes>(incoming_);
  owner().OnMessage(message, message->view());
}

void GrpcLink::OnStarted(bool ok) {
  if (!ok) return AwaitStatus();
  started_ = true;
  stream_->Read(&incoming_, on_read_.get());
}

void GrpcLink::OnWritten(bool ok) {
  writing_ = false;
  if (!ok) broken_ = true;  // The read fails too, after any replies.
}

void GrpcLink::OnRead(bool ok) {
  if (!ok) return AwaitStatus();
  DeliverIncoming();
  rpc_.unary ? AwaitStatus() : stream_->Read(&incoming_, on_read_.get());
}

void GrpcLink::OnEnded(bool) { ended_ = true; }

void GrpcLink::OnAnswered(bool) {
  if (status_.ok()) DeliverIncoming();
  ended_ = true;
}

}  // namespace inkwell::client_internal

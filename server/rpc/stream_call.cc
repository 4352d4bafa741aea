#include "server/rpc/stream_call.h"

namespace inkwell::server {

void StreamCall::AskForCaller(void* tag) {
  const Route& route = endpoint().route;
  route.service->RequestAsyncBidiStreaming(route.index, &context(), &stream_, loop().queue(),
                                           loop().queue(), tag);
}

void StreamCall::OnStart(const absl::Status& admitted) {
  started_ = true;
  timer_.Start(endpoint().route.observer);
  const Method& method = endpoint().route.method;
  if (auto permitted = Permit(role(), method.role, method.name); !permitted.ok())
    return Finish(permitted);
  if (!admitted.ok()) return Finish(admitted);
  loop().draining() ? Finish(storage::ShuttingDown()) : Read();
}

void StreamCall::OnDrain() {
  if (started_) OnShuttingDown();
}

void StreamCall::Read() {
  if (!read_.armed() && !input_ended_ && !finishing()) stream_.Read(&received_, read_.Arm());
}

void StreamCall::OnRead(bool ok) {
  input_ended_ = !ok;
  if (finishing()) return received_.Clear();
  ok ? OnMessage(ReceivedBytes(received_)) : OnEndOfInput();
}

void StreamCall::Enqueue(std::string message) {
  if (finishing()) return;
  unsent_.Set(unsent_.bytes() + message.size());
  outbox_.push_back(std::move(message));
}

void StreamCall::Write(std::string message) {
  Enqueue(std::move(message));
  SendNext();
}

void StreamCall::FinishWith(std::string message) {
  Enqueue(std::move(message));
  Finish(absl::OkStatus());
}

void StreamCall::Finish(absl::Status status) {
  if (finishing()) return;
  timer_.Stop(status.code());
  status_ = std::move(status);
  SendNext();
}

std::optional<Call::Backlog> StreamCall::backlog() const {
  if (!written_.armed()) return std::nullopt;
  return Backlog{unsent_.bytes()};
}

void StreamCall::SendNext() {
  if (written_.armed() || status_sent_) return;
  if (!outbox_.empty()) {
    bytes_in_flight_ = outbox_.front().size();
    const grpc::ByteBuffer message = ToByteBuffer(std::move(outbox_.front()));
    outbox_.pop_front();
    status_sent_ = outbox_.empty() && status_ == absl::OkStatus();
    status_sent_ ? stream_.WriteAndFinish(message, {}, grpc::Status::OK, written_.Arm())
                 : stream_.Write(message, written_.Arm());
  } else if (finishing()) {
    status_sent_ = true;
    stream_.Finish(ToGrpcStatus(*status_), finished_.Arm());
  }
}

}  // namespace inkwell::server

#include "client/internal/framed_link.h"

#include "base/transport.h"

namespace inkwell::client_internal {

Link& FramedLink::Handle(bool ok) {
  socket_.OnEvent(/*input_closed=*/!ok);
  while (!ending_) {
    const std::optional<FrameHeader> header = socket_.NextHeader();
    std::optional<std::string> body = socket_.TakeBody();
    if (!header || !body) break;
    TakeFrame(header->kind, *std::move(body));
  }
  if (!ending_ && socket_.input_ended()) {
    ending_.emplace(grpc::StatusCode::UNAVAILABLE, "it closed the connection");
  }
  return *this;
}

// Other kinds are for later versions.
void FramedLink::TakeFrame(FrameKind kind, std::string body) {
  if (kind == FrameKind::kMessage) {
    const auto message = std::make_shared<const std::string>(std::move(body));
    owner().OnMessage(message, *message);
  } else if (kind == FrameKind::kWelcome) {
    welcomed_ = true;
    socket_.Send(FrameKind::kHello, connection_.HelloFor(rpc_.path, rpc_.deadline).ToString());
  } else if (v1::Error error; kind == FrameKind::kEnd) {
    if (!error.ParseFromString(body)) {
      ending_.emplace(grpc::StatusCode::INTERNAL, "the daemon sent a malformed status");
    } else {
      ending_ = body.empty() ? grpc::Status::OK : ToGrpcStatus(ToStatus(error));
    }
  }
}

bool FramedLink::writable() const {
  return welcomed_ && !ending_ && !socket_.sending() && !socket_.send_failed();
}

void FramedLink::Write(std::string message) {
  socket_.Send(FrameKind::kMessage, std::move(message));
}

}  // namespace inkwell::client_internal

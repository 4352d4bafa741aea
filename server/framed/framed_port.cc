#include "server/framed/framed_port.h"

#include <spdlog/spdlog.h>

#include "base/text.h"
#include "inkwell/v1/pipeline.pb.h"
#include "server/calls/whole_message.h"

namespace inkwell::server {
namespace {

constexpr ErrorKind kNoSuchMethod{absl::StatusCode::kUnimplemented, "UNIMPLEMENTED"};

}  // namespace

FramedPort::FramedPort(FramedLoop& loop, Descriptor connection, std::shared_ptr<const void> place)
    : Watcher(loop), place_(std::move(place)), arriving_(loop.shared().unparsed) {
  Watcher* const tag = this;
  cancelled_ = !loop.poller().Watch(connection.get(), tag);
  socket_.emplace(std::move(connection), loop.poller(), tag);
}

void FramedPort::Serve(FramedLoop& loop, Descriptor connection, std::shared_ptr<const void> place) {
  auto* const port = new FramedPort(loop, std::move(connection), std::move(place));
  if (!port->cancelled_) port->socket_->Send(FrameKind::kWelcome, "");
  port->AdvanceSoon();
}

Credentials FramedPort::credentials() const {
  Credentials credentials{.program = hello_.program};
  if (!hello_.authorization.empty()) credentials.authorization = hello_.authorization;
  return credentials;
}

void FramedPort::Read() {
  reading_ = true;
  if (!socket_ || socket_->may_have_input()) AdvanceSoon();
}

void FramedPort::Write(std::string message, bool last) {
  writing_ = true;
  if (socket_) socket_->Send(FrameKind::kMessage, std::move(message));
  last ? Finish(absl::OkStatus()) : AdvanceSoon();
}

void FramedPort::Finish(const absl::Status& status) {
  const absl::Status& ending = bad_input_.ok() ? status : bad_input_;
  finished_ = true;
  if (socket_) {
    socket_->Send(FrameKind::kEnd, ending.ok() ? "" : ToError(ending).SerializeAsString());
  }
  AdvanceSoon();
}

void FramedPort::Cancel() {
  cancelled_ = true;
  AdvanceSoon();
}

void FramedPort::OnEvent(const Poller::Event& event) {
  socket_->OnEvent(event.input_closed);
  event.hung_up ? Cancel() : AdvanceSoon();
}

void FramedPort::OnStopping() {
  if (call_ == nullptr) Finish(storage::ShuttingDown());
  Cancel();
}

void FramedPort::OnSecond(storage::TimePoint now) {
  if (room_ != Room::kGiven || !socket_ || !loop().shared().unparsed.has_waiters() ||
      now - room_given_at_ < loop().engine().settings().stall_timeout) {
    return;
  }
  spdlog::warn("cancelled a call of {}, which stalled in the middle of a large message",
               Printable(call_->DescribeJob().caller));
  Cancel();
}

void FramedPort::AdvanceSoon() {
  if (std::exchange(will_advance_, true)) return;
  loop().RunSoon([this, hold = call_ != nullptr ? Call::Hold(*call_) : Call::Hold()] {
    will_advance_ = false;
    call_ != nullptr ? Advance() : AwaitHello();
  });
}

void FramedPort::AwaitHello() {
  std::unique_ptr<FramedPort> self(this);
  if (cancelled_) return;
  const absl::StatusOr<const Route*> route = TakeHello();
  if (!route.ok()) {
    return socket_->Send(FrameKind::kEnd, ToError(route.status()).SerializeAsString());
  }
  if (*route == nullptr) {
    if (!socket_->input_ended()) (void)self.release();  // NOLINT: it goes on owning itself.
    return;
  }
  if (hello_.timeout_ms != 0) {
    constexpr uint64_t kYearMs = std::chrono::milliseconds(std::chrono::years(1)).count();
    deadline_ =
        storage::Clock::now() + std::chrono::milliseconds(std::min(hello_.timeout_ms, kYearMs));
  }
  hold_while_open_ = Call::Accept({loop(), **route, std::move(self)});
  call_ = &*hold_while_open_;
  call_->Start();
}

// Null until all of it has arrived.
absl::StatusOr<const Route*> FramedPort::TakeHello() {
  const auto malformed = [] {
    return storage::kInvalidRequest(
        "this is a framed socket, and the first frame is not a hello; gRPC clients use the socket "
        "whose name does not end in -framed");
  };
  const std::optional<FrameHeader> header = socket_->NextHeader();
  if (header && (header->kind != FrameKind::kHello || header->size > FramedHello::kMaxSize)) {
    return malformed();
  }
  const std::optional<std::string> body = socket_->TakeBody();
  if (!body) return nullptr;
  std::optional<FramedHello> hello = FramedHello::Parse(*body);
  if (!hello) return malformed();
  hello_ = *std::move(hello);
  const Route* const route = loop().shared().routes.FindByPath(hello_.path);
  if (route == nullptr) return kNoSuchMethod("there is no method ", Excerpt(hello_.path));
  return route;
}

void FramedPort::Advance() {
  if (socket_ && (cancelled_ || socket_->send_failed() || (finished_ && !socket_->sending()))) {
    Close();
  }
  if (writing_ && !(socket_ && socket_->sending())) {
    writing_ = false;
    call_->OnSent();
  }
  if (reading_) socket_ ? TryToRead() : Deliver(nullptr);
}

// Bad input only ends the input, so that what came before it is still answered.
void FramedPort::TryToRead() {
  if (const std::optional<FrameHeader> header = socket_->NextHeader()) {
    bad_input_ = CheckHeader(*header);
    if (!bad_input_.ok()) return Deliver(nullptr);
    if (!HasRoomFor(header->size)) return;
  }
  std::optional<std::string> message = socket_->TakeBody();
  if (!message && !socket_->input_ended()) return;
  room_ = Room::kNotAsked;
  arriving_.Set(0);
  if (!message) return Deliver(nullptr);
  // Two of these, one after the other, are one with the calls of both, which then share a snapshot.
  if (call_->route().descriptor->input_type() == v1::PipelineRequest::descriptor()) {
    socket_->JoinReadMessages(*message);
  }
  Deliver(std::make_unique<WholeMessage>(*std::move(message)));
}

absl::Status FramedPort::CheckHeader(const FrameHeader& header) const {
  if (header.kind != FrameKind::kMessage) {
    return storage::kInvalidRequest("after the hello, each frame must be a message");
  }
  const size_t limit = loop().engine().settings().max_request_size;
  if (header.size <= limit + kMessageSlack) return absl::OkStatus();
  return storage::PastLimit(kRequestTooLarge, absl::StrCat("a message has ", header.size, " bytes"),
                            "max-request-size", limit);
}

bool FramedPort::HasRoomFor(size_t size) {
  if (size <= kSmallMessage || room_ == Room::kGiven) return true;
  if (std::exchange(room_, Room::kAwaited) == Room::kAwaited) return false;
  arriving_.SetInTurn(size, [this, hold = Call::Hold(*call_)]() mutable {
    loop().Post([this, hold = std::move(hold)] {
      room_ = Room::kGiven;
      room_given_at_ = storage::Clock::now();
      AdvanceSoon();
    });
  });
  return false;
}

void FramedPort::Deliver(Received message) {
  reading_ = false;
  call_->OnRead(std::move(message));
}

void FramedPort::Close() {
  const bool answered = finished_ && !socket_->sending() && !socket_->send_failed();
  socket_.reset();
  place_.reset();
  if (room_ != Room::kAwaited || arriving_.StopWaiting()) arriving_.Set(0);
  if (!answered) call_->OnCallerGone();
  hold_while_open_ = {};
}

}  // namespace inkwell::server

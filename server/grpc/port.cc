#include "server/grpc/port.h"

#include <grpcpp/server_context.h>
#include <grpcpp/support/async_stream.h>
#include <grpcpp/support/async_unary_call.h>

#include "base/transport.h"
#include "server/calls/call.h"

namespace inkwell::server {
namespace {

class GrpcMessage final : public Incoming {
 public:
  explicit GrpcMessage(grpc::ByteBuffer& buffer) : size_(buffer.Length()) { buffer_.Swap(&buffer); }

  size_t size() const override { return size_; }

  std::string_view bytes() override {
    if (buffer_.Valid()) joined_ = ReceivedBytes(buffer_);
    return joined_.view();
  }

 private:
  const size_t size_;
  grpc::ByteBuffer buffer_;
  ReceivedBytes joined_;
};

// It owns itself until a caller comes, and its call owns it from then on.
class GrpcPort : public Port, private Event {
 public:
  GrpcPort(const Endpoint& endpoint, EventLoop& loop) : endpoint_(endpoint), loop_(loop) {
    loop_.AddPort();
    // gRPC returns this tag only if a caller comes, so it is armed then.
    context_.AsyncNotifyWhenDone(static_cast<Event*>(&done_));
  }
  ~GrpcPort() override { loop_.RemovePort(); }

  Credentials credentials() const final {
    std::string peer = endpoint_.has_network ? context_.peer() : "";
    if (peer.starts_with("unix")) peer.clear();
    const auto program = Header(kProgramHeader).or_else([&] { return Header("user-agent"); });
    return {Header("authorization"), program.value_or(""), std::move(peer)};
  }

  storage::TimePoint deadline() const final {
    const auto given = context_.deadline();
    if (given == std::chrono::system_clock::time_point::max()) return storage::TimePoint::max();
    const storage::Duration left = given - std::chrono::system_clock::now();
    return storage::Clock::now() + std::min<storage::Duration>(left, std::chrono::years(1));
  }

  void Cancel() final { context_.TryCancel(); }

 protected:
  // One operation on the completion queue at a time. It holds the call while it is armed.
  class Tag final : public Event {
   public:
    using Handler = void (*)(GrpcPort&, bool ok);

    Tag(GrpcPort& port, Handler handler) : port_(port), handler_(handler) {}

    void* Arm() {
      hold_ = Call::Hold(*port_.call_);
      return static_cast<Event*>(this);
    }

    void Handle(bool ok) override {
      const Call::Hold hold = std::move(hold_);
      handler_(port_, ok);
    }

   private:
    GrpcPort& port_;
    const Handler handler_;
    Call::Hold hold_;
  };

  void* accept_tag() { return static_cast<Event*>(this); }

  // gRPC takes a body that it cannot unframe, such as JSON, for an empty message.
  bool IsUnframed() const {
    constexpr std::string_view kSizeOfEmptyFrame = "5";
    return received.Valid() && received.Length() == 0 &&
           Header("content-length").value_or(kSizeOfEmptyFrame) != kSizeOfEmptyFrame;
  }

  void DeliverReceived() {
    if (IsUnframed()) return call_->OnUnreadable();
    call_->OnRead(received.Valid() ? std::make_unique<GrpcMessage>(received) : nullptr);
  }

  grpc::ServerContext* context() { return &context_; }

  grpc::ByteBuffer received;
  Tag read{*this, [](GrpcPort& port, bool ok) {
             if (!ok) port.received.Clear();
             port.DeliverReceived();
           }};
  Tag written{*this, [](GrpcPort& port, bool) { port.call_->OnSent(); }};
  Tag finished{*this, [](GrpcPort&, bool) {}};

 private:
  void Handle(bool accepted) final {
    std::unique_ptr<GrpcPort> self(this);
    if (!accepted) return;
    const Call::Hold call = Call::Accept({loop_, endpoint_.route, std::move(self)});
    call_ = &*call;
    done_.Arm();
    call->Start();
    AwaitCaller(endpoint_, loop_);
  }

  std::optional<std::string_view> Header(const char* name) const {
    const auto header = context_.client_metadata().find(name);
    if (header == context_.client_metadata().end()) return std::nullopt;
    return std::string_view(header->second.data(), header->second.size());
  }

  const Endpoint& endpoint_;
  EventLoop& loop_;
  grpc::ServerContext context_;
  Call* call_ = nullptr;
  Tag done_{*this, [](GrpcPort& port, bool) {
              if (port.context_.IsCancelled()) port.call_->OnCallerGone();
            }};
};

// The request comes with the caller.
class UnaryPort final : public GrpcPort {
 public:
  UnaryPort(const Endpoint& endpoint, EventLoop& loop) : GrpcPort(endpoint, loop) {
    endpoint.service.RequestAsyncUnary(endpoint.index, context(), &received, &responder_,
                                       loop.queue(), loop.queue(), accept_tag());
  }

  void Read() override { DeliverReceived(); }

  void Write(std::string message, bool /*last*/) override {
    responder_.Finish(ToByteBuffer(std::move(message)), grpc::Status::OK, written.Arm());
  }

  void Finish(const absl::Status& status) override {
    received.Clear();
    responder_.FinishWithError(ToGrpcStatus(status), finished.Arm());
  }

 private:
  grpc::ServerAsyncResponseWriter<grpc::ByteBuffer> responder_{context()};
};

class StreamPort final : public GrpcPort {
 public:
  StreamPort(const Endpoint& endpoint, EventLoop& loop) : GrpcPort(endpoint, loop) {
    endpoint.service.RequestAsyncBidiStreaming(endpoint.index, context(), &stream_, loop.queue(),
                                               loop.queue(), accept_tag());
  }

  void Read() override { stream_.Read(&received, read.Arm()); }

  void Write(std::string message, bool last) override {
    const grpc::ByteBuffer buffer = ToByteBuffer(std::move(message));
    last ? stream_.WriteAndFinish(buffer, {}, grpc::Status::OK, written.Arm())
         : stream_.Write(buffer, written.Arm());
  }

  void Finish(const absl::Status& status) override {
    stream_.Finish(ToGrpcStatus(status), finished.Arm());
  }

 private:
  grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer> stream_{context()};
};

}  // namespace

void AwaitCaller(const Endpoint& endpoint, EventLoop& loop) {
  if (endpoint.route.descriptor->server_streaming()) {
    new StreamPort(endpoint, loop);
  } else {
    new UnaryPort(endpoint, loop);
  }
}

}  // namespace inkwell::server

#pragma once

#include <grpcpp/completion_queue.h>
#include <grpcpp/generic/generic_stub.h>

#include <memory>

#include "client/internal/connection.h"
#include "client/internal/link.h"

namespace inkwell::client_internal {

// Unless the connection has just answered, a unary RPC also runs as a stream, which is the same on
// the wire and tells whether the request was ever sent.
class GrpcLink final : public Link {
 public:
  GrpcLink(Owner& owner, Connection& connection, grpc::CompletionQueue& queue, const Rpc& rpc);

  bool writable() const override { return started_ && !writing_ && !broken_; }
  void Write(std::string message) override;
  void Cancel() override;

  std::optional<grpc::Status> ending() const override;
  bool reached_daemon() const override { return started_; }
  bool reused_connection() const override { return attempt_.reuses_connection; }

 private:
  class Tag final : public Event {
   public:
    using Handler = void (GrpcLink::*)(bool ok);

    Tag(GrpcLink& link, Handler handler) : link_(link), handler_(handler) {}

    void* get() { return static_cast<Event*>(this); }
    Link& Handle(bool ok) override {
      (link_.*handler_)(ok);
      return link_;
    }

   private:
    GrpcLink& link_;
    const Handler handler_;
  };

  void AwaitStatus();
  void DeliverIncoming();

  void OnStarted(bool ok);
  void OnWritten(bool ok);
  void OnRead(bool ok);
  void OnEnded(bool ok);
  void OnAnswered(bool ok);

  const Rpc rpc_;
  grpc::CompletionQueue& queue_;
  const Attempt attempt_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream_;  // Null for an RPC in one step.
  grpc::ByteBuffer incoming_;
  grpc::Status status_;
  bool started_ = false;
  bool writing_ = false;
  bool broken_ = false;  // It takes no more writes.
  bool ended_ = false;   // `status_` is set.

  Tag on_started_{*this, &GrpcLink::OnStarted};
  Tag on_written_{*this, &GrpcLink::OnWritten};
  Tag on_read_{*this, &GrpcLink::OnRead};
  Tag on_ended_{*this, &GrpcLink::OnEnded};
  Tag on_answered_{*this, &GrpcLink::OnAnswered};
};

}  // namespace inkwell::client_internal

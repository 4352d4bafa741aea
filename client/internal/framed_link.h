#pragma once

#include <optional>

#include "base/framed_socket.h"
#include "client/internal/connection.h"
#include "client/internal/link.h"

namespace inkwell::client_internal {

// An RPC on a connection of its own to a framed socket. Its events are `ok` until the daemon has
// closed its side.
class FramedLink final : public Link, public Link::Event {
 public:
  // Have `poller` watch the descriptor next, with this as the Event.
  FramedLink(Owner& owner, const Connection& connection, const Rpc& rpc, Descriptor descriptor,
             Poller& poller)
      : Link(owner),
        connection_(connection),
        rpc_(rpc),
        socket_(std::move(descriptor), poller, static_cast<Link::Event*>(this)) {}

  Link& Handle(bool ok) override;

  bool writable() const override;
  void Write(std::string message) override;
  void Cancel() override { socket_.HangUp(); }

  std::optional<grpc::Status> ending() const override { return ending_; }
  bool reached_daemon() const override { return welcomed_; }

 private:
  void TakeFrame(FrameKind kind, std::string body);

  const Connection& connection_;
  const Rpc rpc_;
  FramedSocket socket_;
  bool welcomed_ = false;
  std::optional<grpc::Status> ending_;
};

}  // namespace inkwell::client_internal

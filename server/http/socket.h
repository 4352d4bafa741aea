#pragma once

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "server/http/http_loop.h"

namespace inkwell::server::http {

using Tcp = asio::ip::tcp::socket::rebind_executor<asio::io_context::executor_type>::other;

// An accepted connection, with TLS or without.
class Socket {
 public:
  // `tls` may be null.
  Socket(Tcp tcp, std::shared_ptr<asio::ssl::context> tls);
  Socket(const Socket&) = delete;

  Async<bool> Handshake();

  // These give 0 once the connection is of no more use.
  Async<size_t> ReadSome(asio::mutable_buffer room);
  Async<size_t> WriteSome(std::string_view first, std::string_view second);

  void EndOutput();
  // Ends a read or a write that is waiting.
  void Close();

  bool PeerHasLeft();
  const std::string& peer() const { return peer_; }

 private:
  Tcp tcp_;
  const std::shared_ptr<asio::ssl::context> tls_context_;
  std::optional<asio::ssl::stream<Tcp&>> tls_;
  std::string peer_;
};

}  // namespace inkwell::server::http

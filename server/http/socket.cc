#include "server/http/socket.h"

#include <poll.h>

#include <array>
#include <boost/asio/deferred.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/lexical_cast.hpp>

namespace inkwell::server::http {

Socket::Socket(Tcp tcp, std::shared_ptr<asio::ssl::context> tls)
    : tcp_(std::move(tcp)), tls_context_(std::move(tls)) {
  boost::system::error_code gone;  // The first read finds that out.
  std::ignore = tcp_.set_option(asio::ip::tcp::no_delay(true), gone);
  peer_ = boost::lexical_cast<std::string>(tcp_.remote_endpoint(gone));
  if (tls_context_) tls_.emplace(tcp_, *tls_context_);
}

Async<bool> Socket::Handshake() {
  boost::system::error_code error;
  if (tls_) co_await tls_->async_handshake(tls_->server, asio::redirect_error(error));
  co_return !error;
}

Async<size_t> Socket::ReadSome(asio::mutable_buffer room) {
  boost::system::error_code error;
  if (tls_) co_return co_await tls_->async_read_some(room, asio::redirect_error(error));
  co_return co_await tcp_.async_read_some(room, asio::redirect_error(error));
}

Async<size_t> Socket::WriteSome(std::string_view first, std::string_view second) {
  const std::array pieces = {asio::buffer(first), asio::buffer(second)};
  boost::system::error_code error;
  if (tls_) co_return co_await tls_->async_write_some(pieces, asio::redirect_error(error));
  co_return co_await tcp_.async_write_some(pieces, asio::redirect_error(error));
}

void Socket::EndOutput() { shutdown(tcp_.native_handle(), SHUT_WR); }

void Socket::Close() {
  boost::system::error_code closed_already;
  std::ignore = tcp_.close(closed_already);
}

bool Socket::PeerHasLeft() {
  pollfd watched{.fd = tcp_.native_handle(), .events = POLLRDHUP};
  return poll(&watched, 1, 0) > 0;
}

}  // namespace inkwell::server::http

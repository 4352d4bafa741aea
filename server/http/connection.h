#pragma once

#include <absl/status/statusor.h>

#include <boost/beast/core/flat_buffer.hpp>
#include <optional>
#include <string>

#include "server/http/local_call.h"
#include "server/http/request_parser.h"
#include "server/http/response.h"
#include "server/http/socket.h"

namespace inkwell::server::http {

// The requests of one client, one at a time, with the bounds on how slow it may be.
class Connection {
 public:
  Connection(HttpLoop& loop, Tcp tcp, std::shared_ptr<asio::ssl::context> tls);
  ~Connection();

  // Reads the head of the next request. False once the connection has ended.
  Async<bool> NextRequest();

  // These are for the request that has been read.
  const Head& head() const { return request_->head(); }
  Credentials credentials() const;
  // It counts against the daemon's memory until DropBody.
  Async<absl::StatusOr<std::string_view>> ReadBody();
  void DropBody();
  // The exchange is cancelled if the client leaves.
  Async<absl::StatusOr<std::string>> Exchange(LocalCall& call, std::string message);
  // For whatever response follows. `lines` must outlive it.
  void SetHeaders(std::string_view lines) { more_headers_ = lines; }

  // Give one whole response, or the parts of one. Neither fails: the connection ends.
  Async<> Send(Response response);
  Async<> SendPart(std::string_view part, bool last);

  // For the loop.
  void OnSecond(storage::TimePoint now, bool short_of_memory);
  void Close();

  HttpLoop& loop() const { return loop_; }
  bool closed() const { return closed_; }

 private:
  Async<boost::system::error_code> Parse(bool whole);
  absl::Status FailureOf(const boost::system::error_code& error) const;
  Async<bool> ReadMore();
  Async<> Write(std::string_view start, std::string_view body);
  Async<> Linger();
  std::string HeadOf(const Response& response, std::string_view framing);
  void Allow(storage::Duration time);
  void NoteProgress(size_t bytes);

  HttpLoop& loop_;
  Socket socket_;
  boost::beast::flat_buffer input_;
  std::optional<RequestParser> request_;
  std::string_view more_headers_;
  LocalCall* awaited_ = nullptr;
  bool in_parts_ = false;
  bool is_last_ = false;
  bool closed_ = false;

  Charge body_memory_;
  Charge response_memory_;
  storage::TimePoint deadline_ = storage::TimePoint::max();  // While it waits for the client.
  storage::TimePoint progress_at_;
};

}  // namespace inkwell::server::http

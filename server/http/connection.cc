#include "server/http/connection.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

namespace inkwell::server::http {
namespace {

using ParseError = boost::beast::http::error;
using std::chrono::seconds;
using storage::kKiB;

// A body, in either direction, earns a second more for each so many bytes.
constexpr size_t kSlowestRate = 16 * kKiB;
// Clients and proxies drop an idle connection sooner, so no request crosses our closing of it.
constexpr seconds kKeepAlive(120);
constexpr seconds kLinger(2);

}  // namespace

Connection::Connection(HttpLoop& loop, Tcp tcp, std::shared_ptr<asio::ssl::context> tls)
    : loop_(loop),
      socket_(std::move(tcp), std::move(tls)),
      body_memory_(loop.memory()),
      response_memory_(loop.memory()) {
  loop_.connections_.insert(this);
  if (loop_.closing_) Close();
}

Connection::~Connection() { loop_.connections_.erase(this); }

Async<bool> Connection::NextRequest() {
  const storage::Settings& settings = loop_.engine().settings();
  DropBody();
  if (is_last_) {
    co_await Linger();
    co_return false;
  }
  if (!request_) {
    Allow(settings.read_idle_timeout);
    if (!co_await socket_.Handshake()) co_return false;
  } else {
    Allow(kKeepAlive);
    if (input_.size() == 0 && !co_await ReadMore()) co_return false;
    Allow(settings.read_idle_timeout);
  }
  request_.emplace(settings.max_request_size);
  more_headers_ = {};
  const boost::system::error_code error = co_await Parse(/*whole=*/false);
  deadline_ = storage::TimePoint::max();
  if (!error || closed_) co_return !closed_;
  if (error == ParseError::header_limit) {
    const absl::Status status =
        kRequestTooLarge("the headers have over ", RequestParser::kMaxHeadSize, " bytes");
    co_await Send(Response::Refusal(status, Code::request_header_fields_too_large));
  } else {
    co_await Send(Response::Refusal(FailureOf(error)));
  }
  co_await Linger();
  co_return false;
}

Credentials Connection::credentials() const {
  return {head().authorization, head().user_agent, socket_.peer()};
}

Async<absl::StatusOr<std::string_view>> Connection::ReadBody() {
  if (head().has_encoded_body) co_return storage::kInvalidRequest("a body may not be compressed");
  if (head().expects_continue) co_await Write("HTTP/1.1 100 Continue\r\n\r\n", "");
  Allow(loop_.engine().settings().read_idle_timeout);
  const boost::system::error_code error = co_await Parse(/*whole=*/true);
  deadline_ = storage::TimePoint::max();
  if (!error) co_return request_->body();
  DropBody();
  co_return FailureOf(error);
}

void Connection::DropBody() {
  if (request_) std::string().swap(request_->body());
  body_memory_.Set(0);
}

Async<boost::system::error_code> Connection::Parse(bool whole) {
  boost::system::error_code error;
  while (!error && !(whole ? request_->is_done() : request_->is_header_done())) {
    error = ParseError::need_more;
    if (input_.size() > 0) input_.consume(request_->put(input_.data(), error));
    if (!body_memory_.TrySet(request_->body().size()).ok()) co_return ParseError::bad_alloc;
    if (error != ParseError::need_more) continue;
    if (input_.size() > RequestParser::kMaxHeadSize) co_return ParseError::header_limit;
    if (!co_await ReadMore()) co_return ParseError::partial_message;
    error = {};
  }
  co_return error;
}

absl::Status Connection::FailureOf(const boost::system::error_code& error) const {
  if (error == ParseError::bad_alloc) return loop_.memory().NoRoom();
  if (error == ParseError::body_limit) {
    return storage::PastLimit(kRequestTooLarge, "the body is too large", "max-request-size",
                              loop_.engine().settings().max_request_size);
  }
  return storage::kInvalidRequest("this is not an HTTP/1.1 request: ", error.message());
}

Async<bool> Connection::ReadMore() {
  const bool in_large_body = request_->body().size() > 4 * kKiB;
  if (!in_large_body && input_.capacity() > 8 * kKiB) input_.shrink_to_fit();
  const size_t size = co_await socket_.ReadSome(input_.prepare((in_large_body ? 32 : 4) * kKiB));
  input_.commit(size);
  NoteProgress(size);
  co_return !closed_;
}

Async<absl::StatusOr<std::string>> Connection::Exchange(LocalCall& call, std::string message) {
  if (closed_) co_return kCancelled("the caller has gone");
  awaited_ = &call;
  absl::StatusOr<std::string> answer = co_await call.Exchange(std::move(message));
  awaited_ = nullptr;
  co_return answer;
}

std::string Connection::HeadOf(const Response& response, std::string_view framing) {
  is_last_ =
      !request_->is_done() || !request_->keep_alive() || head().is_http_1_0 || loop_.draining();
  return absl::StrCat(
      "HTTP/1.1 ", static_cast<int>(response.code), " ",
      std::string_view(obsolete_reason(response.code)), "\r\nContent-Type: ", response.type,
      "\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n", framing,
      response.headers, more_headers_, is_last_ ? "Connection: close\r\n" : "", "\r\n");
}

Async<> Connection::Send(Response response) {
  const std::string start =
      HeadOf(response, absl::StrCat("Content-Length: ", response.body.size(), "\r\n"));
  if (head().method == boost::beast::http::verb::head) response.body.clear();
  co_await Write(start, response.body);
}

// HTTP/1.0 has no chunks, and its body ends with the connection.
Async<> Connection::SendPart(std::string_view part, bool last) {
  const bool chunked = !head().is_http_1_0;
  std::string start;
  if (!std::exchange(in_parts_, !last)) {
    start =
        HeadOf({.type = "application/x-ndjson"}, chunked ? "Transfer-Encoding: chunked\r\n" : "");
  }
  if (chunked && !part.empty()) absl::StrAppend(&start, absl::Hex(part.size()), "\r\n");
  co_await Write(start, part);
  if (!chunked) co_return;
  const std::string end = absl::StrCat(part.empty() ? "" : "\r\n", last ? "0\r\n\r\n" : "");
  co_await Write(end, "");
}

Async<> Connection::Write(std::string_view start, std::string_view body) {
  response_memory_.Set(body.size());
  Allow(loop_.engine().settings().read_idle_timeout);
  while (!closed_ && start.size() + body.size() > 0) {
    const size_t size = co_await socket_.WriteSome(start, body);
    const size_t of_start = std::min(size, start.size());
    start.remove_prefix(of_start);
    body.remove_prefix(size - of_start);
    NoteProgress(size);
  }
  deadline_ = storage::TimePoint::max();
  response_memory_.Set(0);
}

// Closing with unread input would reset the connection, and the client could lose our response.
Async<> Connection::Linger() {
  socket_.EndOutput();
  Allow(kLinger);
  const asio::mutable_buffer room = input_.prepare(16 * kKiB);
  while (co_await socket_.ReadSome(room) > 0) {
  }
}

void Connection::Allow(storage::Duration time) {
  progress_at_ = storage::Clock::now();
  deadline_ = progress_at_ + time;
}

void Connection::NoteProgress(size_t bytes) {
  if (bytes == 0) return Close();
  progress_at_ = storage::Clock::now();
  deadline_ = std::min(deadline_ + storage::Duration(seconds(bytes)) / int64_t{kSlowestRate},
                       progress_at_ + loop_.engine().settings().read_idle_timeout);
}

void Connection::OnSecond(storage::TimePoint now, bool short_of_memory) {
  if (deadline_ == storage::TimePoint::max()) {
    if (awaited_ != nullptr && socket_.PeerHasLeft()) Close();
    return;
  }
  const bool holds_memory = body_memory_.bytes() + response_memory_.bytes() > kSmallMessage;
  const bool stalled = now - progress_at_ > loop_.engine().settings().stall_timeout;
  if (now > deadline_ || (short_of_memory && holds_memory && stalled)) Close();
}

void Connection::Close() {
  closed_ = true;
  socket_.Close();
  if (awaited_ != nullptr) awaited_->Cancel();
}

}  // namespace inkwell::server::http

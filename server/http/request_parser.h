#pragma once

#include <boost/beast/http/basic_parser.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace inkwell::server::http {

// The parts of a request's head that the daemon acts on.
struct Head {
  boost::beast::http::verb method{};
  std::string path;  // Without its query.
  bool is_http_1_0 = false;

  std::optional<std::string> authorization;
  std::optional<std::string> origin;
  std::string host;
  std::string fetch_site;
  std::string user_agent;
  bool expects_continue = false;
  bool wants_websocket = false;
  bool has_encoded_body = false;
};

// Takes one request. Beast checks its syntax and its limits.
class RequestParser final : public boost::beast::http::basic_parser<true> {
 public:
  static constexpr size_t kMaxHeadSize = 16 << 10;

  explicit RequestParser(size_t max_body_size);

  const Head& head() const { return head_; }
  std::string& body() { return body_; }

 private:
  using Error = boost::system::error_code;
  using Text = boost::beast::string_view;
  using Field = boost::beast::http::field;

  void on_request_impl(boost::beast::http::verb method, Text, Text target, int version,
                       Error&) override;
  void on_field_impl(Field field, Text name, Text value, Error& error) override;
  size_t on_body_impl(Text piece, Error&) override;
  size_t on_chunk_body_impl(uint64_t, Text piece, Error& error) override {
    return on_body_impl(piece, error);
  }

  void on_response_impl(int, Text, int, Error&) override {}
  void on_trailer_field_impl(Field, Text, Text, Error&) override {}
  void on_header_impl(Error&) override {}
  void on_body_init_impl(const boost::optional<uint64_t>&, Error&) override {}
  void on_chunk_header_impl(uint64_t, Text, Error&) override {}
  void on_finish_impl(Error&) override {}

  Head head_;
  std::string body_;
};

}  // namespace inkwell::server::http

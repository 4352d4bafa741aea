#include "server/http/request_parser.h"

#include <absl/strings/match.h>

namespace inkwell::server::http {

RequestParser::RequestParser(size_t max_body_size) {
  header_limit(kMaxHeadSize);
  body_limit(max_body_size);
}

void RequestParser::on_request_impl(boost::beast::http::verb method, Text /*name*/, Text target,
                                    int version, Error& /*error*/) {
  head_.method = method;
  head_.path = std::string_view(target.substr(0, target.find('?')));
  head_.is_http_1_0 = version == 10;
}

void RequestParser::on_field_impl(Field field, Text name, Text value, Error& error) {
  const std::string_view text = value;
  const auto set_once = [&](std::optional<std::string>& target) {
    if (target) error = boost::beast::http::error::bad_field;
    target = text;
  };
  switch (field) {
    case Field::authorization:
      return set_once(head_.authorization);
    case Field::origin:
      return set_once(head_.origin);
    case Field::host:
      head_.host = text;
      break;
    case Field::user_agent:
      head_.user_agent = text;
      break;
    case Field::expect:
      head_.expects_continue = absl::EqualsIgnoreCase(text, "100-continue");
      break;
    case Field::upgrade:
      head_.wants_websocket = absl::EqualsIgnoreCase(text, "websocket");
      break;
    case Field::content_encoding:
      head_.has_encoded_body = !absl::EqualsIgnoreCase(text, "identity");
      break;
    default:
      if (absl::EqualsIgnoreCase(name, "Sec-Fetch-Site")) head_.fetch_site = text;
  }
}

size_t RequestParser::on_body_impl(Text piece, Error& /*error*/) {
  body_ += std::string_view(piece);
  return piece.size();
}

}  // namespace inkwell::server::http

#pragma once

#include <absl/status/status.h>

#include <boost/beast/http/status.hpp>
#include <string>
#include <string_view>

#include "base/error.h"

namespace inkwell::server::http {

using Code = boost::beast::http::status;

inline constexpr ErrorKind kNotServed{absl::StatusCode::kUnimplemented, "UNIMPLEMENTED"};

struct Response {
  // Hrana's Error, under the HTTP status that is nearest to the failure.
  static Response Refusal(const absl::Status& status);
  static Response Refusal(const absl::Status& status, Code code);

  Code code = Code::ok;
  std::string body;
  std::string_view type = "application/json";
  std::string_view headers;  // More of them, each with its CRLF.
};

}  // namespace inkwell::server::http

#pragma once

#include <absl/container/flat_hash_map.h>

#include <span>
#include <string>

#include "server/http/connection.h"
#include "server/http/streams.h"

namespace inkwell::server::http {

// What is at each path, and who may ask for it. Thread-safe.
class Site {
 public:
  Site(std::span<const std::string> allowed_origins, Streams& streams);

  // Answers the request whose head the connection has read.
  Async<> Answer(Connection& connection) const;

 private:
  absl::Status AdmitOrigin(Connection& connection) const;

  absl::flat_hash_map<std::string, std::string> headers_by_origin_;
  Streams& streams_;
};

}  // namespace inkwell::server::http

#pragma once

#include <absl/status/status.h>
#include <google/protobuf/message.h>

#include <string_view>

#include "server/calls/call_limits.h"

namespace inkwell::server {

// Parses into `request`, which is on an arena, and sets `charge` to the memory that it takes. Fails
// if `bytes` are more than the request limit or not a `request`, and as soon as memory runs out.
absl::Status ParseRequest(std::string_view bytes, const storage::Settings& settings,
                          google::protobuf::Message& request, Charge& charge);

// The failure of a call that ends before a whole message.
absl::Status NoRequest();

// For a kind of request that has no reason to be large.
absl::Status ParseSmallRequest(std::string_view bytes, google::protobuf::Message& request);

}  // namespace inkwell::server

#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "client/internal/policy.h"

namespace inkwell::client_internal {

// An RPC with one request and one response.
struct Method {
  const char* path;
  int pipeline_field = 0;  // Its number in v1::Call and v1::Reply, if it can be pipelined.
};

// A serialised request on its way, and then its outcome.
struct Call {
  virtual ~Call() = default;

  Method method{};
  std::string request;
  Effect effect = Effect::kWrite;
  Deadline deadline;
  bool blocking = false;

  uint64_t id = 0;
  bool may_have_run = false;  // An attempt was sent and not answered.

  absl::Status status;
  std::string_view response;  // Within `message`.
  std::shared_ptr<const void> message;
};

}  // namespace inkwell::client_internal

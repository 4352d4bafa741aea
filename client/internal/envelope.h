// v1::Call and v1::Reply around a request or response that stays serialised.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "client/internal/call.h"

namespace inkwell::client_internal {

// Appends `call` to the serialised PipelineRequest in `out`, with the time that it has left.
void AppendCall(const Call& call, Clock::time_point now, std::string& out);

struct Reply {
  uint64_t id = 0;
  int field = 0;  // Of the outcome.
  std::string_view outcome;
};

// Removes the first reply from the non-empty PipelineResponse. Nothing if it is malformed.
std::optional<Reply> TakeReply(std::string_view& message);

}  // namespace inkwell::client_internal

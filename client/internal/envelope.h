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

// Appends the request to stop the call `id`.
void AppendCancel(uint64_t id, std::string& out);

struct Reply {
  uint64_t id = 0;
  int field = 0;  // Of the outcome; 0 if it has none that this client knows.
  std::string_view outcome;
};

// Nothing if the v1::Reply is malformed, or has its outcome in pieces, which no daemon sends.
std::optional<Reply> ParseReply(std::string_view bytes);

}  // namespace inkwell::client_internal

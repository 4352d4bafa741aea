#pragma once

#include <string>

namespace inkwell::server {

// Sends spdlog's messages, and those of gRPC and protobuf, to stderr. Never log a bound value.
// `format` is "text" or "json".
void StartLogging(const std::string& level, const std::string& format);

}  // namespace inkwell::server

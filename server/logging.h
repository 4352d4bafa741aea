#pragma once

#include <string>

namespace inkwell::server {

// Sends spdlog's messages, and those of gRPC and protobuf, to stderr. Never log a bound value.
void StartLogging(const std::string& level);

}  // namespace inkwell::server

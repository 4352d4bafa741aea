#pragma once

#include <string_view>

namespace inkwell {

// The release of the daemon, the client library and the command.
inline constexpr std::string_view kVersion = "0.1.0";

}  // namespace inkwell

#pragma once

#include <chrono>

namespace inkwell::bench {

inline constexpr std::chrono::nanoseconds kSyncDelay = std::chrono::milliseconds(1);

}  // namespace inkwell::bench

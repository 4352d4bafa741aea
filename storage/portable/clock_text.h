// The .NET kinds that occur only inside portable values.
#pragma once

#include <string_view>

namespace inkwell::storage {

// HH:mm:ss.fffffff
bool IsTimeOnly(std::string_view text);

// [-][d.]hh:mm:ss[.fffffff] within 64 bits of ticks, with sign, days and fraction only if not zero.
bool IsTimeSpan(std::string_view text);

}  // namespace inkwell::storage

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace inkwell::storage {

inline constexpr size_t kMaxShownSqlSize = 1000;

// `sql` as operators may see it: on one line, with "?" for each literal and no comments, cut at
// kMaxShownSqlSize, and harmless on a terminal. `sql` need not be valid, or whole.
std::string WithoutLiterals(std::string_view sql);

}  // namespace inkwell::storage

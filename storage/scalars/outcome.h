#pragma once

#include <expected>

namespace inkwell::storage {

// A value, or a constant text that says why there is none. The code that the SQLite extension
// shares with the daemon uses it in place of a status, which would bring in protobuf.
template <typename T>
using Outcome = std::expected<T, const char*>;

}  // namespace inkwell::storage

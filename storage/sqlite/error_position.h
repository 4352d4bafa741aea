#pragma once

#include <absl/status/status.h>

#include <string_view>

namespace inkwell::storage {

// Adds to a failure to compile `sql` where its cause is, if that is known: the line and column in
// the message, and `offset` and `line` in the metadata. `offset` is from sqlite3_error_offset.
absl::Status WithPosition(const absl::Status& status, std::string_view sql, int offset);

}  // namespace inkwell::storage

// What our SQL functions share.
#pragma once

#include <absl/strings/str_cat.h>
#include <sqlite3.h>

#include <string_view>

namespace inkwell::storage {

inline bool IsNull(sqlite3_value* value) { return sqlite3_value_type(value) == SQLITE_NULL; }

// Its data is null for a NULL, and if SQLite has no memory to convert the value.
inline std::string_view TextOf(sqlite3_value* value) {
  const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
  return {text, static_cast<size_t>(sqlite3_value_bytes(value))};
}

// Fails the statement with kInvalidValue. The message names the function, which is its user data.
inline void FailFunction(sqlite3_context* context, std::string_view cause) {
  const auto* name = static_cast<const char*>(sqlite3_user_data(context));
  sqlite3_result_error(context, absl::StrCat(name, "(): ", cause).c_str(), -1);
  sqlite3_result_error_code(context, SQLITE_MISMATCH);
}

}  // namespace inkwell::storage

// REGEXP, uuid() and generate_series(), which many programs add to SQLite; see
// docs/reference/api.md.
#pragma once

#include <string_view>

struct sqlite3;

namespace inkwell::storage {

inline constexpr char kRegexpName[] = "regexp";

// Adds them all to a connection, and gives SQLite's result code.
int AddCommonSql(sqlite3* connection);

// Whether it is one of the scalar functions. Letter case is ignored, as it is in SQL.
bool IsCommonFunction(std::string_view name);

}  // namespace inkwell::storage

// The SQL functions and collations for decimals and instants; see docs/exact-sql.md.
#pragma once

#include <string_view>

struct sqlite3;

namespace inkwell::storage {

// Adds them all to a connection, and gives SQLite's result code.
int AddExactSql(sqlite3* connection);

// Letter case is ignored, as it is in SQL.
bool IsExactFunction(std::string_view name);
bool IsExactCollation(std::string_view name);
// A quick test, false only if none of their names occurs in `sql`.
bool MayNameExactSql(std::string_view sql);

}  // namespace inkwell::storage

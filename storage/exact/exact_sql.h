// The SQL functions and collations for decimals and instants; see docs/reference/exact-sql.md. Here
// as in SQL, the letter case of their names is ignored.
#pragma once

#include <string_view>

struct sqlite3;

namespace inkwell::storage {

enum class ExactKind : char { kNone, kDecimal, kInstant, kDate };

inline constexpr char kExactDecimal[] = "exact_decimal";
inline constexpr char kExactInstant[] = "exact_instant";

enum class ExactNames {
  kAll,
  kOurs,  // Without those of IsSharedFunction and IsSharedCollation.
};

// Adds them to a connection, and gives SQLite's result code.
int AddExactSql(sqlite3* connection, ExactNames names = ExactNames::kAll);

// kNone for a number, and for any other function.
ExactKind ResultOfFunction(std::string_view name);
// What the collation compares by value.
ExactKind KindOfCollation(std::string_view name);

// Whether another program has a different one of this name, so that a file must not depend on it.
bool IsSharedFunction(std::string_view name);
bool IsSharedCollation(std::string_view name);

}  // namespace inkwell::storage

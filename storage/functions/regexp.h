#pragma once

struct sqlite3_context;
struct sqlite3_value;

namespace inkwell::storage {

// SQL's regexp(pattern, text), which is also `text REGEXP pattern`: whether a part of the text
// matches, by RE2's syntax.
void MatchRegexp(sqlite3_context* context, int count, sqlite3_value** arguments);

}  // namespace inkwell::storage

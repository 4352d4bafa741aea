// Stock SQLite takes "text" for a string if no column has that name. The views, triggers and checks
// in people's files rely on that, but in new SQL it turns a mistyped column into a wrong answer.
// SQLite has one switch for both, so it stays on. When SQLite reports having used it, the new SQL
// is compiled again with `text`, which is never a string.
#pragma once

#include <absl/status/status.h>

#include <string>
#include <string_view>

namespace inkwell::storage {

// Takes over SQLite's log, where it reports each such string. Once for the process.
void ListenForQuotedStrings();

// Set when SQLite has taken "text" for a string on this thread. Whoever acts on it clears it.
inline thread_local bool met_quoted_string = false;

// `sql` with each "name" written as `name`.
std::string WithStrictNames(std::string_view sql);

// Explains why SQL that compiled does not compile WithStrictNames.
absl::Status AsMistypedName(const absl::Status& status);

}  // namespace inkwell::storage

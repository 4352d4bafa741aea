// What a migration may hold. Other tools write files for a connection of their own, with
// statements that only frame the changes.
#pragma once

#include <absl/status/statusor.h>

#include <string_view>

namespace inkwell::storage {

enum class StatementKind {
  kChange,  // Of the schema, the rows or the statistics.
  kPragma,
  kBegin,
  kCommit,
  kCreateSequenceTable,  // From sqlite3's .dump. SQL may not create sqlite_sequence.
  kSelectChanges,        // From EF Core, after each seed row. Nobody reads it.
};

// Judges one statement by its first words. Fails for one that a migration cannot hold.
absl::StatusOr<StatementKind> KindOfStatement(std::string_view sql);

}  // namespace inkwell::storage

// What SQL may do.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <string>
#include <string_view>

#include "storage/sqlite/token_updates.h"

namespace inkwell::storage {

class FrozenTables;
class Loading;

// Who wrote a statement. A trigger is a user's, whichever statement fires it.
enum class Trust {
  kUser,
  kInternal,
  kControl,  // Ours, to begin or end a transaction. It is never interrupted, and is not a write.
};

// Whether only Inkwell or the .NET adapter may change the schema object of this name.
bool IsReservedName(std::string_view name);

// Decides for one connection, and notes what the statement being compiled asks for.
struct Authorizer {
  struct Seen {
    bool changes_rows = false;
    bool changes_schema = false;
    bool drops_table = false;
    bool counts = false;
    bool has_long_steps = false;  // A PRAGMA, dbstat or REGEXP.
  };

  // What may bring exact values into a statement.
  struct Uses {
    absl::flat_hash_set<std::string> tables;
    bool exact_function = false;
  };

  explicit Authorizer(const FrozenTables& frozen) : frozen(frozen) {}

  // The callback of sqlite3_set_authorizer.
  static int Callback(void* self, int action, const char* first, const char* second,
                      const char* database, const char* trigger);

  const FrozenTables& frozen;
  const Loading* loading = nullptr;
  Trust trust = Trust::kUser;
  Seen seen;
  Uses* uses = nullptr;  // Set while a user's statement is compiled.
  TokenUpdates updates;  // Of a user's statement.
  std::string refusal;   // Why it last said no.
};

}  // namespace inkwell::storage

// What a user's PRAGMA may do. Callers share connections, and SQLite applies most settings while it
// compiles them, so no setting is ever shown to it. One that asks for what holds already, or that
// can change no promise and no result, is answered by a stand-in. The others are refused.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <string_view>

#include "storage/sqlite/pragma.h"

namespace inkwell::storage {

class Connection;

// A read that gives what SQLite would for a PRAGMA.
struct PragmaStandIn {
  std::string sql;
  bool has_columns = true;  // If not, the one that `sql` has is not shown.
};

// Nothing if the PRAGMA is for SQLite to compile, and so for the authorizer to judge.
absl::StatusOr<std::optional<PragmaStandIn>> StandInFor(Connection& connection,
                                                        const Pragma& pragma);

// For the authorizer: why SQLite may not compile this PRAGMA, if so. `database` may be empty.
std::optional<std::string> RefusalToCompile(const Pragma& pragma, std::string_view database);

}  // namespace inkwell::storage

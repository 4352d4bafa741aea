// Runs a user's migrations in the open write transaction. The caller undoes a failure.
#pragma once

#include <absl/status/statusor.h>

#include <string_view>
#include <vector>

#include "storage/migrations/history.h"

namespace inkwell::storage {

// Runs and records what the history lacks of `plan`, which has passed CheckMigrations. Gives the
// new rows of the history. After a success no deferred key stands in the way of the commit.
absl::StatusOr<std::vector<v1::AppliedMigration>> ApplyMigrations(Connection& connection,
                                                                  std::string_view module,
                                                                  const Migrations& plan);

}  // namespace inkwell::storage

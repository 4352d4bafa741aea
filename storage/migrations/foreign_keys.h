// Foreign keys in a run that drops tables. Enforced, a DROP TABLE deletes the rows first and so
// cascades. Unenforced it can strand rows, so the keys are compared before and after the run.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include <span>

#include "storage/migrations/removal.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// For preparing and running one DROP TABLE. No other statement may be running.
absl::Status WithoutForeignKeys(Connection& connection, absl::FunctionRef<absl::Status()> drop);

// Calls `run`, whose statements make `removals`, and fails if it leaves a key broken that was not
// broken before. It reads no rows unless a table is dropped. The caller undoes a failure.
absl::Status GuardForeignKeys(Connection& connection, std::span<const Removal> removals,
                              absl::FunctionRef<absl::Status()> run);

}  // namespace inkwell::storage

#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// Runs a user's DDL, and fails if the schema that it leaves is not allowed: the authorizer is not
// told all that DDL names. The caller must roll back after a failure.
absl::Status GuardSchemaChange(Connection& connection, absl::FunctionRef<absl::Status()> change);

}  // namespace inkwell::storage

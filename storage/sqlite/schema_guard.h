#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include <string_view>

#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// Has `change` run a user's DDL, `sql`, and fails if the schema that it leaves is not allowed: the
// authorizer is not told all that DDL names. The caller must roll back after a failure.
absl::Status GuardSchemaChange(Connection& connection, std::string_view sql,
                               absl::FunctionRef<absl::Status()> change);

}  // namespace inkwell::storage

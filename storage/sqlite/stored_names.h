#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include <string_view>

#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// Has `change` run the DDL `sql`, and fails if it makes a view or trigger in which a "name" is no
// column. SQLite would not look before it is used, and would then take the name for a string.
absl::Status GuardStoredNames(Connection& connection, std::string_view sql,
                              absl::FunctionRef<absl::Status()> change);

}  // namespace inkwell::storage

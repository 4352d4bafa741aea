// The rules for declaring exact columns.
#pragma once

#include <absl/status/status.h>

#include <string_view>

namespace inkwell::storage {

class Connection;

// Call it after the DDL `sql` has run. Fails if that has declared a column that could not stay
// exact.
absl::Status CheckExactColumns(Connection& connection, std::string_view sql);

// Adds what to write instead, if the failure is that of a STRICT table with another database's
// type.
absl::Status WithAdviceOnType(absl::Status failure);

}  // namespace inkwell::storage

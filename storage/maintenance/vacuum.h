#pragma once

#include "inkwell/v1/admin.pb.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// Rebuilds the database, outside a transaction. Every row keeps its rowid. The file shrinks at the
// next complete checkpoint.
absl::Status Vacuum(Connection& connection, v1::VacuumResponse& response);

}  // namespace inkwell::storage

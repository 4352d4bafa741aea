#pragma once

#include <absl/status/status.h>

#include "inkwell/v1/admin.pb.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// The rows and bytes of each table and index, in order of table. It reads every page of the file.
absl::Status ListTables(Connection& connection, const v1::ListTablesRequest& request,
                        v1::ListTablesResponse& response);

}  // namespace inkwell::storage

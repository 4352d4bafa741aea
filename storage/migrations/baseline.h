#pragma once

#include <absl/status/status.h>

#include "inkwell/v1/schema.pb.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// Runs the plan on an empty database in memory, and records its pending versions in the open write
// transaction if the live schema has what that leaves. The plan has passed CheckMigrations.
absl::Status BaselineMigrations(Connection& connection,
                                const v1::BaselineMigrationsRequest& request,
                                v1::BaselineMigrationsResponse& response);

}  // namespace inkwell::storage

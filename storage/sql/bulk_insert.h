// Runs a plain INSERT over many rows as one statement, which spares SQLite opening and closing the
// table for each.
#pragma once

#include <absl/status/statusor.h>

#include <optional>

#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// A statement for RowFeed::Feed with the effect of running `insert` once for each row. There is one
// for INSERT INTO table [(columns)] VALUES (its parameters, in order), if the table has no trigger,
// foreign key or conflict clause, and reads no clock or counter. Its failure leaves the earlier
// rows for the caller to roll back.
absl::StatusOr<std::optional<Statement>> BulkFormOf(Connection& connection,
                                                    const Statement& insert);

}  // namespace inkwell::storage

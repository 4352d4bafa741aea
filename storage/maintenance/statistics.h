#pragma once

#include "storage/sqlite/connection.h"

namespace inkwell::storage {

inline constexpr Duration kStatisticsInterval = std::chrono::minutes(1);

// A chore's step. It samples the tables whose planner statistics are missing or far off, and has
// every connection load the result. If there are no such tables, it writes nothing. Its work does
// not grow with the size of a table.
absl::StatusOr<bool> RefreshStatistics(Connection& connection);

}  // namespace inkwell::storage

// Works out a table's rows of sqlite_stat1 with reads alone. The work does not grow with its size.
#pragma once

#include <absl/container/btree_map.h>

#include <string>

#include "storage/sqlite/connection.h"

namespace inkwell::storage {

struct IndexedTable {
  std::string name;
  absl::btree_map<std::string, std::string> index_sql;  // By name; empty for a constraint's index.
};

// The column `stat` by the column `idx`, which is empty in the row for the table itself.
using TableStatistics = absl::btree_map<std::string, std::string>;

// Exact for a small table.
absl::StatusOr<int64_t> EstimateRows(Connection& connection, std::string_view table);

// For a small table, this is what ANALYZE finds. An index that needs a collation or a function that
// we lack gets only its number of entries.
absl::StatusOr<TableStatistics> SampleTable(Connection& connection, const IndexedTable& table,
                                            int64_t rows);

}  // namespace inkwell::storage

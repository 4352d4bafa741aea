// ANALYZE counts every row, whatever the analysis limit: those of a table with no full index, and
// in a SQLite built with STAT4 those of each index. The writer would wait for that, so here the
// rows of a large table are estimated.
#include "storage/maintenance/statistics.h"

#include <absl/cleanup/cleanup.h>
#include <sqlite3.h>

#include <vector>

#include "proto/support/text.h"

namespace inkwell::storage {
namespace {

constexpr int kSampleRows = 2000;

// Its bit in the mask of disabled optimisations. Under a limit, STAT4 gathers nothing anyway.
constexpr unsigned kStat4Optimization = 0x800;

absl::StatusOr<std::vector<std::string>> QueryNames(Connection& connection, std::string_view sql,
                                                    std::initializer_list<Cell> arguments = {}) {
  ABSL_ASSIGN_OR_RETURN(Statement rows, connection.Query(sql, arguments));
  std::vector<std::string> names;
  while (true) {
    ABSL_ASSIGN_OR_RETURN(const bool found, rows.Step());
    if (!found) return names;
    names.emplace_back(rows.bytes(0));
  }
}

// From the pages on the way to the first leaf, as PRAGMA optimize does to see what has changed.
absl::StatusOr<int64_t> EstimateRows(Connection& connection, std::string_view table_or_index) {
  ABSL_ASSIGN_OR_RETURN(Statement pages, connection.Query("SELECT pagetype, ncell FROM dbstat "
                                                          "WHERE name = ?1",
                                                          {table_or_index}));
  for (int64_t leaves = 1;;) {
    ABSL_ASSIGN_OR_RETURN(const bool found, pages.Step());
    if (!found) return 0;
    if (pages.bytes(0) == "leaf") return leaves * pages.integer(1);
    if (pages.bytes(0) == "internal") leaves *= pages.integer(1) + 1;
  }
}

// An index that is larger than the sample is recorded as having 0 rows.
absl::Status AnalyzeSample(Connection& connection, std::string_view table_or_index) {
  sqlite3_test_control(SQLITE_TESTCTRL_OPTIMIZATIONS, connection.handle(), kStat4Optimization);
  const absl::Cleanup restore = [&] {
    sqlite3_test_control(SQLITE_TESTCTRL_OPTIMIZATIONS, connection.handle(), 0U);
    connection.Control("PRAGMA analysis_limit = 0").IgnoreError();
  };
  ABSL_RETURN_IF_ERROR(
      connection.Run(absl::StrCat("PRAGMA analysis_limit = ", kSampleRows)).status());
  return connection.Run("ANALYZE main." + QuoteIdentifier(table_or_index)).status();
}

// For those of the table's indexes that AnalyzeSample left at 0, or for just the one named.
absl::Status FillRowCounts(Connection& connection, std::string_view table, Cell index,
                           int64_t rows) {
  return connection
      .Run(
          "UPDATE sqlite_stat1 SET stat = ?3 || substr(stat, 2) WHERE tbl = ?1 AND stat GLOB '0 *' "
          "AND (idx = ?2 OR ?2 IS NULL AND "
          "idx NOT IN (SELECT name FROM pragma_index_list(?1) WHERE partial))",
          {table, index, rows})
      .status();
}

absl::Status SampleTable(Connection& connection, std::string_view table) {
  ABSL_ASSIGN_OR_RETURN(const int64_t rows, EstimateRows(connection, table));
  ABSL_ASSIGN_OR_RETURN(
      const std::string full_index,
      connection.QueryText("SELECT name FROM pragma_index_list(?1) WHERE NOT partial", {table}));
  if (!full_index.empty() || rows <= kSampleRows) {
    ABSL_RETURN_IF_ERROR(AnalyzeSample(connection, table));
    ABSL_RETURN_IF_ERROR(FillRowCounts(connection, table, Null{}, rows));
  } else {
    ABSL_RETURN_IF_ERROR(
        connection.Run("DELETE FROM sqlite_stat1 WHERE tbl = ?1", {table}).status());
    ABSL_RETURN_IF_ERROR(
        connection.Run("INSERT INTO sqlite_stat1 VALUES (?1, NULL, '' || ?2)", {table, rows})
            .status());
  }
  ABSL_ASSIGN_OR_RETURN(
      const auto partial_indexes,
      QueryNames(connection, "SELECT name FROM pragma_index_list(?1) WHERE partial", {table}));
  for (const std::string& index : partial_indexes) {
    ABSL_RETURN_IF_ERROR(AnalyzeSample(connection, index));
    ABSL_ASSIGN_OR_RETURN(const int64_t entries, EstimateRows(connection, index));
    ABSL_RETURN_IF_ERROR(FillRowCounts(connection, table, index, entries));
  }
  return absl::OkStatus();
}

// Also creates sqlite_stat1 if need be, and gives it to this connection's planner.
absl::StatusOr<std::string> LoadStatistics(Connection& connection) {
  ABSL_RETURN_IF_ERROR(connection.Run("ANALYZE sqlite_schema").status());
  return connection.QueryText(
      "SELECT group_concat(concat_ws(' ', tbl, idx, stat) ORDER BY tbl, idx) FROM sqlite_stat1");
}

}  // namespace

absl::StatusOr<bool> RefreshStatistics(Connection& connection) {
  // 0x10000: consider every table. 0x2: analyse. 0x1: only list the statements that would.
  ABSL_ASSIGN_OR_RETURN(const auto due, QueryNames(connection, R"(
      SELECT name FROM sqlite_schema WHERE type = 'table'
      AND format('ANALYZE "main"."%w"', name) IN (SELECT * FROM pragma_optimize(0x10003)))"));
  if (due.empty()) return false;
  ABSL_ASSIGN_OR_RETURN(const std::string before, LoadStatistics(connection));
  for (const std::string& table : due) ABSL_RETURN_IF_ERROR(SampleTable(connection, table));
  ABSL_ASSIGN_OR_RETURN(const std::string after, LoadStatistics(connection));
  if (after == before) return false;
  // A connection loads statistics with the schema, so only a change of that makes it look again.
  for (const std::string_view sql :
       {"CREATE VIEW __inkwell_new_statistics AS SELECT 1", "DROP VIEW __inkwell_new_statistics"}) {
    ABSL_RETURN_IF_ERROR(connection.Run(sql).status());
  }
  return false;
}

}  // namespace inkwell::storage

#include "storage/maintenance/vacuum.h"

#include <absl/strings/str_cat.h>

#include <span>
#include <string>
#include <vector>

#include "base/text.h"
#include "storage/sqlite/frozen_tables.h"

namespace inkwell::storage {
namespace {

absl::StatusOr<uint64_t> DatabaseBytes(Connection& connection) {
  ABSL_ASSIGN_OR_RETURN(const std::string pages, connection.QueryText("PRAGMA page_count"));
  ABSL_ASSIGN_OR_RETURN(const std::string page_size, connection.QueryText("PRAGMA page_size"));
  return std::stoull(pages) * std::stoull(page_size);
}

absl::StatusOr<std::vector<std::string>> QueryNames(Connection& connection, std::string_view sql) {
  ABSL_ASSIGN_OR_RETURN(Statement rows, connection.Query(sql));
  std::vector<std::string> names;
  ABSL_RETURN_IF_ERROR(rows.ForEachRow([&] { names.emplace_back(rows.bytes(0)); }));
  return names;
}

absl::Status InOwnTransaction(Connection& connection, absl::FunctionRef<absl::Status()> work) {
  ABSL_RETURN_IF_ERROR(connection.Control("BEGIN IMMEDIATE"));
  absl::Status status = work();
  if (status.ok()) status = connection.Control("COMMIT");
  connection.Rollback();
  return status;
}

// Through Control, so that it also works once the vacuum has been cancelled.
absl::Status DropRowidPins(Connection& connection, std::span<const std::string> pins) {
  for (const std::string& pin : pins) {
    ABSL_RETURN_IF_ERROR(connection.Control("DROP INDEX IF EXISTS " + QuoteIdentifier(pin)));
  }
  return absl::OkStatus();
}

// VACUUM renumbers the rows of a table that has neither a primary key nor an index. This gives each
// such table a pin: an index that holds no row and names no column, and so does no harm if a crash
// leaves it behind. Those of an earlier run are replaced.
absl::Status AddRowidPins(Connection& connection, std::vector<std::string>& pins) {
  constexpr std::string_view kLeftBehind =
      "SELECT name FROM sqlite_schema WHERE type = 'index' AND name GLOB '__inkwell_rowids_*'";
  // The CASE keeps the PRAGMAs from virtual tables, whose module may be missing.
  constexpr std::string_view kUnpinned = R"(
      SELECT name FROM sqlite_schema AS object
      WHERE CASE WHEN type = 'table' AND rootpage > 0 AND name NOT LIKE 'sqlite\_%' ESCAPE '\'
            THEN NOT EXISTS (SELECT 1 FROM pragma_index_list(object.name))
             AND NOT EXISTS (SELECT 1 FROM pragma_table_info(object.name) WHERE pk) END)";
  ABSL_ASSIGN_OR_RETURN(const auto left_behind, QueryNames(connection, kLeftBehind));
  ABSL_RETURN_IF_ERROR(DropRowidPins(connection, left_behind));
  ABSL_ASSIGN_OR_RETURN(const auto tables, QueryNames(connection, kUnpinned));
  for (const std::string& table : tables) {
    ABSL_RETURN_IF_ERROR(connection.CheckSupervision());
    const std::string& pin = pins.emplace_back(absl::StrCat("__inkwell_rowids_", pins.size()));
    const std::string create =
        absl::StrCat("CREATE INDEX ", pin, " ON ", QuoteIdentifier(table), " (0) WHERE 0");
    ABSL_RETURN_IF_ERROR(connection.Run(create).status());
  }
  return absl::OkStatus();
}

absl::Status VacuumKeepingRowids(Connection& connection) {
  std::vector<std::string> pins;
  ABSL_RETURN_IF_ERROR(
      InOwnTransaction(connection, [&] { return AddRowidPins(connection, pins); }));
  absl::Status status = connection.Run("VACUUM").status();
  if (pins.empty()) return status;
  status.Update(InOwnTransaction(connection, [&] { return DropRowidPins(connection, pins); }));
  return status;
}

}  // namespace

absl::Status Vacuum(Connection& connection, v1::VacuumResponse& response) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<FrozenTable> frozen, FindFrozenTables(connection));
  if (!frozen.empty()) {
    return kForbiddenSql("a vacuum would write ", frozen[0].name, " anew, but ", frozen[0].cause);
  }
  ABSL_ASSIGN_OR_RETURN(const uint64_t before, DatabaseBytes(connection));
  ABSL_RETURN_IF_ERROR(VacuumKeepingRowids(connection));
  ABSL_ASSIGN_OR_RETURN(const uint64_t after, DatabaseBytes(connection));
  response.set_bytes_before(before);
  response.set_bytes_after(after);
  return absl::OkStatus();
}

}  // namespace inkwell::storage

#include "storage/maintenance/vacuum.h"

#include "storage/sqlite/frozen_tables.h"

namespace inkwell::storage {
namespace {

absl::StatusOr<uint64_t> DatabaseBytes(Connection& connection) {
  ABSL_ASSIGN_OR_RETURN(const std::string pages, connection.QueryText("PRAGMA page_count"));
  ABSL_ASSIGN_OR_RETURN(const std::string page_size, connection.QueryText("PRAGMA page_size"));
  return std::stoull(pages) * std::stoull(page_size);
}

}  // namespace

absl::Status Vacuum(Connection& connection, v1::VacuumResponse& response) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<FrozenTable> frozen, FindFrozenTables(connection));
  if (!frozen.empty()) {
    return kForbiddenSql("a vacuum would write ", frozen[0].name, " anew, but ", frozen[0].cause);
  }
  ABSL_ASSIGN_OR_RETURN(const uint64_t before, DatabaseBytes(connection));
  ABSL_RETURN_IF_ERROR(connection.Run("VACUUM").status());
  ABSL_ASSIGN_OR_RETURN(const uint64_t after, DatabaseBytes(connection));
  response.set_bytes_before(before);
  response.set_bytes_after(after);
  return absl::OkStatus();
}

}  // namespace inkwell::storage

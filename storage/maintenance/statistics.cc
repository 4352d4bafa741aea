#include "storage/maintenance/statistics.h"

namespace inkwell::storage {

absl::StatusOr<bool> RefreshStatistics(Connection& connection) {
  // 0x10000: consider every table. 0x10: under an analysis limit. 0x2: analyse. 0x1: only list.
  ABSL_ASSIGN_OR_RETURN(const std::string due, connection.QueryText("PRAGMA optimize(0x10013)"));
  if (due.empty()) return false;
  // A connection loads statistics with the schema, so only a change of that makes it look again.
  for (const std::string_view sql :
       {"PRAGMA optimize(0x10012)", "CREATE VIEW __inkwell_new_statistics AS SELECT 1",
        "DROP VIEW __inkwell_new_statistics"}) {
    ABSL_RETURN_IF_ERROR(connection.Run(sql).status());
  }
  return false;
}

}  // namespace inkwell::storage

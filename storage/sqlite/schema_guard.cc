#include "storage/sqlite/schema_guard.h"

namespace inkwell::storage {
namespace {

// Counts the reserved objects, and the tables whose foreign keys would hold their rows in place.
absl::StatusOr<int64_t> CountReserved(Connection& connection) {
  constexpr std::string_view kCount = R"(
      SELECT count(*) FROM sqlite_schema AS object
      WHERE name LIKE '\_\_inkwell\_%' ESCAPE '\' OR name LIKE '\_\_cohesive\_%' ESCAPE '\'
         OR (type = 'table' AND (sql LIKE '%inkwell%' OR sql LIKE '%cohesive\_%' ESCAPE '\')
             AND EXISTS (SELECT 1 FROM pragma_foreign_key_list(object.name)
                         WHERE "table" LIKE '\_\_inkwell\_%' ESCAPE '\'
                            OR "table" LIKE '\_\_cohesive\_%' ESCAPE '\')))";
  ABSL_ASSIGN_OR_RETURN(Statement count, connection.Query(kCount));
  ABSL_RETURN_IF_ERROR(count.Step().status());
  return count.integer(0);
}

}  // namespace

absl::Status GuardSchemaChange(Connection& connection, absl::FunctionRef<absl::Status()> change) {
  ABSL_ASSIGN_OR_RETURN(const int64_t before, CountReserved(connection));
  ABSL_RETURN_IF_ERROR(change());
  connection.ForgetDefinitions();
  ABSL_ASSIGN_OR_RETURN(const int64_t after, CountReserved(connection));
  // The authorizer has refused direct changes, so only additions are left to find.
  if (after <= before) return absl::OkStatus();
  return kForbiddenSql(
      "__inkwell_* and __cohesive_* are reserved: no table may take such a name or reference one");
}

}  // namespace inkwell::storage

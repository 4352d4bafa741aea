#include "storage/sqlite/schema_guard.h"

#include <absl/strings/match.h>

#include "storage/exact/exact_sql.h"
#include "storage/functions/common_sql.h"
#include "storage/functions/series.h"
#include "storage/sqlite/ddl_references.h"
#include "storage/sqlite/exact_columns.h"
#include "storage/sqlite/stored_names.h"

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

// DDL can take or reference a reserved name only by spelling it, and no quoting splits a word. Just
// the word is sought, since a virtual table adds "_data" and the like to its own name.
bool MayNameReserved(std::string_view sql) {
  return absl::StrContainsIgnoreCase(sql, "__inkwell") ||
         absl::StrContainsIgnoreCase(sql, "__cohesive");
}

absl::Status OnlyForQueries(std::string_view what, std::string_view instead = "") {
  return kForbiddenSql(what,
                       " is only for queries: in the schema, it would leave a file that other "
                       "SQLite programs cannot use or check",
                       instead.empty() ? "" : "; write ", instead);
}

absl::Status CheckCollation(std::string_view name) {
  if (!IsSharedCollation(name)) return absl::OkStatus();
  return OnlyForQueries(absl::StrCat("COLLATE ", name), absl::StrCat("COLLATE exact_", name));
}

absl::Status CheckReferences(const DdlReferences& references) {
  for (const std::string& name : references.functions) {
    if (IsSharedFunction(name)) return OnlyForQueries(name + "()", "exact_" + name + "()");
    if (IsCommonFunction(name)) return OnlyForQueries(name + "()");
  }
  for (const std::string& name : references.collations) ABSL_RETURN_IF_ERROR(CheckCollation(name));
  return absl::OkStatus();
}

// An index also takes on the collations that another program has given to its columns.
absl::Status CheckIndex(Connection& connection, std::string_view index) {
  ABSL_ASSIGN_OR_RETURN(Statement columns,
                        connection.Query("SELECT coll FROM pragma_index_xinfo(?1)", {index}));
  return columns.ForEachRow([&] { return CheckCollation(columns.bytes(0)); });
}

// A table of the user's with the same name hides ours.
absl::Status CheckSeries(Connection& connection, std::string_view sql) {
  if (!MayStoreReadOf(sql, kSeriesName)) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(
      const std::string hidden,
      connection.QueryText("SELECT 1 FROM pragma_table_list(?1)", {std::string_view(kSeriesName)}));
  return hidden.empty() ? OnlyForQueries(absl::StrCat(kSeriesName, "()")) : absl::OkStatus();
}

}  // namespace

absl::Status GuardSchemaChange(Connection& connection, std::string_view sql,
                               absl::FunctionRef<absl::Status()> change) {
  const DdlReferences references = DdlReferences::Of(sql);
  ABSL_RETURN_IF_ERROR(CheckReferences(references));
  ABSL_RETURN_IF_ERROR(CheckSeries(connection, sql));
  const bool may_name_reserved = MayNameReserved(sql) && !connection.loading();
  int64_t before = 0;
  if (may_name_reserved) {
    ABSL_ASSIGN_OR_RETURN(before, CountReserved(connection));
  }
  ABSL_RETURN_IF_ERROR(GuardStoredNames(connection, sql, change));
  connection.ForgetDefinitions();
  ABSL_RETURN_IF_ERROR(CheckExactColumns(connection, sql));
  if (references.new_index) {
    ABSL_RETURN_IF_ERROR(CheckIndex(connection, *references.new_index));
  }
  if (!may_name_reserved) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const int64_t after, CountReserved(connection));
  // The authorizer has refused direct changes, so only additions are left to find.
  if (after <= before) return absl::OkStatus();
  return kForbiddenSql(
      "__inkwell_* and __cohesive_* are reserved: no table may take such a name or reference one");
}

}  // namespace inkwell::storage

#include "storage/sqlite/stored_names.h"

#include <vector>

#include "base/text.h"
#include "storage/sqlite/quoted_strings.h"

namespace inkwell::storage {
namespace {

struct StoredCode {
  std::string type;  // "view" or "trigger"
  std::string name;
  std::string table;
  std::string sql;
};

absl::StatusOr<std::optional<StoredCode>> CodeAfter(Connection& connection,
                                                    std::string_view rowid) {
  ABSL_ASSIGN_OR_RETURN(Statement row,
                        connection.Query("SELECT type, name, tbl_name, sql FROM sqlite_schema "
                                         "WHERE rowid > ?1 AND type IN ('view', 'trigger')",
                                         {rowid}));
  ABSL_ASSIGN_OR_RETURN(const bool found, row.Step());
  if (!found) return std::nullopt;
  return StoredCode{std::string(row.bytes(0)), std::string(row.bytes(1)), std::string(row.bytes(2)),
                    std::string(row.bytes(3))};
}

// Statements that make SQLite compile the code. They are never run.
absl::StatusOr<std::vector<std::string>> UsesOf(Connection& connection, const StoredCode& code) {
  const std::string table = QuoteIdentifier(code.table);
  if (code.type == "view") return std::vector{"SELECT * FROM " + table};
  const absl::StatusOr<std::string> assignments = connection.QueryText(
      R"(SELECT group_concat(format('"%w" = NULL', name)) FROM pragma_table_info(?1))",
      {code.table});
  if (kInvalidSql.Is(assignments.status())) return std::vector<std::string>();  // A broken view.
  ABSL_RETURN_IF_ERROR(assignments.status());
  return std::vector{absl::StrCat("INSERT INTO ", table, " DEFAULT VALUES"), "DELETE FROM " + table,
                     absl::StrCat("UPDATE ", table, " SET ", *assignments)};
}

// The string may be in an older object that the code uses, so this tries a strict copy in its
// place.
absl::Status CompileStrictly(Connection& connection, const StoredCode& code, std::string_view use) {
  const auto attempt = [&]() -> absl::Status {
    ABSL_RETURN_IF_ERROR(
        connection.Run(absl::StrCat("DROP ", code.type, " ", QuoteIdentifier(code.name))).status());
    ABSL_RETURN_IF_ERROR(connection.Run(WithStrictNames(code.sql)).status());
    return AsMistypedName(connection.PrepareAfresh(use, Trust::kInternal).status());
  };
  return Rehearse(connection, attempt);
}

}  // namespace

absl::Status GuardStoredNames(Connection& connection, std::string_view sql,
                              absl::FunctionRef<absl::Status()> change) {
  if (!sql.contains('"') || connection.loading()) return change();
  ABSL_ASSIGN_OR_RETURN(const std::string last,
                        connection.QueryText("SELECT coalesce(max(rowid), 0) FROM sqlite_schema"));
  ABSL_RETURN_IF_ERROR(change());
  ABSL_ASSIGN_OR_RETURN(const std::optional<StoredCode> code, CodeAfter(connection, last));
  if (!code) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> uses, UsesOf(connection, *code));
  for (const std::string& use : uses) {
    const absl::StatusOr<Statement> compiled = connection.PrepareAfresh(use, Trust::kInternal);
    // SQLite lets code be stored that cannot be used yet.
    if (kInvalidSql.Is(compiled.status()) || kForbiddenSql.Is(compiled.status())) continue;
    ABSL_RETURN_IF_ERROR(compiled.status());
    if (compiled->traits().has_quoted_strings) {
      ABSL_RETURN_IF_ERROR(CompileStrictly(connection, *code, use));
    }
  }
  return absl::OkStatus();
}

}  // namespace inkwell::storage

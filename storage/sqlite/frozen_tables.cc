#include "storage/sqlite/frozen_tables.h"

#include <absl/strings/ascii.h>

#include "storage/functions/exact_sql.h"
#include "storage/sqlite/connection.h"
#include "storage/sqlite/ddl_references.h"
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::storage {
namespace {

// A column's collation matters to a write only through an index, a check or a generated column.
absl::StatusOr<bool> WritesUseCollation(Connection& connection, std::string_view table,
                                        std::string_view definition, std::string_view collation) {
  SqlTokens tokens(definition);
  for (SqlToken token = tokens.NextCode(); token.kind != SqlToken::kEnd;
       token = tokens.NextCode()) {
    if (token.Is("CHECK") || token.Is("AS")) return true;
  }
  constexpr std::string_view kIndexed = R"(
      SELECT 1 FROM pragma_index_list(?1) AS i, pragma_index_xinfo(i.name) AS c
      WHERE i.partial OR c.cid = -2 OR c.coll = ?2 COLLATE NOCASE)";
  ABSL_ASSIGN_OR_RETURN(const std::string found,
                        connection.QueryText(kIndexed, {table, collation}));
  return !found.empty();
}

// The first of our names that writing depends on in one schema object, or nothing.
absl::StatusOr<std::string> ExactNameIn(Connection& connection, std::string_view type,
                                        std::string_view name, std::string_view sql) {
  if (!MayNameExactSql(sql)) return "";
  const DdlReferences references = DdlReferences::Of(sql);
  for (const std::string& function : references.functions) {
    if (IsExactFunction(function)) return function + "()";
  }
  for (const std::string& collation : references.collations) {
    if (!IsExactCollation(collation)) continue;
    ABSL_ASSIGN_OR_RETURN(
        const bool used,
        type == "table" ? WritesUseCollation(connection, name, sql, collation) : true);
    if (used) return "COLLATE " + collation;
  }
  return "";
}

}  // namespace

absl::StatusOr<std::vector<FrozenTable>> FindFrozenTables(Connection& connection) {
  ABSL_ASSIGN_OR_RETURN(Statement objects,
                        connection.Query("SELECT type, name, tbl_name, sql FROM sqlite_schema "
                                         "WHERE rootpage > 0 OR type = 'trigger'"));
  std::vector<FrozenTable> tables;
  while (true) {
    ABSL_ASSIGN_OR_RETURN(const bool found, objects.Step());
    if (!found) return tables;
    const std::string_view type = objects.bytes(0);
    const std::string_view name = objects.bytes(1);
    ABSL_ASSIGN_OR_RETURN(const std::string used,
                          ExactNameIn(connection, type, name, objects.bytes(3)));
    if (used.empty()) continue;
    tables.emplace_back(std::string(objects.bytes(2)),
                        absl::StrCat("the ", type, " ", name, " uses another program's ", used));
  }
}

absl::Status FrozenTables::Refresh(Connection& connection) {
  stale_ = false;  // Or each of the queries below would ask for a refresh.
  absl::Status status = ReadIfChanged(connection);
  stale_ = !status.ok();
  return status;
}

absl::Status FrozenTables::ReadIfChanged(Connection& connection) {
  ABSL_ASSIGN_OR_RETURN(std::string schema_version, connection.QueryText("PRAGMA schema_version"));
  if (schema_version == schema_version_) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(std::string data_version, connection.QueryText("PRAGMA data_version"));
  if (ever_any_ || data_version != data_version_) {
    ABSL_ASSIGN_OR_RETURN(const std::vector<FrozenTable> tables, FindFrozenTables(connection));
    ever_any_ |= !tables.empty();
    refusals_.clear();
    for (const auto& [table, cause] : tables) {
      const std::string refusal = absl::StrCat(
          table, " cannot be written: ", cause,
          ", which differs from Inkwell's; drop that, or rebuild the table without it");
      ABSL_ASSIGN_OR_RETURN(
          Statement names,
          connection.Query("SELECT ?1 UNION ALL SELECT name FROM pragma_index_list(?1)", {table}));
      while (true) {
        ABSL_ASSIGN_OR_RETURN(const bool found, names.Step());
        if (!found) break;
        refusals_.emplace(absl::AsciiStrToLower(names.bytes(0)), refusal);
      }
    }
  }
  schema_version_ = std::move(schema_version);
  data_version_ = std::move(data_version);
  return absl::OkStatus();
}

std::optional<std::string> FrozenTables::RefusalFor(std::string_view name) const {
  if (refusals_.empty()) return std::nullopt;
  const auto found = refusals_.find(absl::AsciiStrToLower(name));
  if (found == refusals_.end()) return std::nullopt;
  return found->second;
}

}  // namespace inkwell::storage

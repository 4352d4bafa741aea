#include "storage/sqlite/frozen_tables.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>

#include "storage/exact/exact_sql.h"
#include "storage/functions/common_sql.h"
#include "storage/sqlite/connection.h"
#include "storage/sqlite/ddl_references.h"
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::storage {
namespace {

bool HasKeyword(std::string_view sql, std::string_view keyword) {
  SqlTokens tokens(sql);
  for (SqlToken token = tokens.NextCode(); token.kind != SqlToken::kEnd;
       token = tokens.NextCode()) {
    if (token.Is(keyword)) return true;
  }
  return false;
}

// A column's collation matters to a write only through an index, a check or a generated column.
absl::StatusOr<bool> WritesUseCollation(Connection& connection, std::string_view table,
                                        std::string_view definition, std::string_view collation) {
  if (HasKeyword(definition, "CHECK") || HasKeyword(definition, "AS")) return true;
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
  if (!absl::StrContainsIgnoreCase(sql, "decimal") &&
      !absl::StrContainsIgnoreCase(sql, "instant")) {
    return "";
  }
  const DdlReferences references = DdlReferences::Of(sql);
  for (const std::string& function : references.functions) {
    if (IsSharedFunction(function)) return function + "()";
  }
  for (const std::string& collation : references.collations) {
    if (!IsSharedCollation(collation)) continue;
    ABSL_ASSIGN_OR_RETURN(
        const bool used,
        type == "table" ? WritesUseCollation(connection, name, sql, collation) : true);
    if (used) return "COLLATE " + collation;
  }
  return "";
}

// Dialects of regular expressions mostly agree, so ours may serve a check or a trigger. An index or
// a generated column is damaged by the least difference.
bool StoresResultOfRegexp(std::string_view type, std::string_view sql) {
  if (type == "trigger" || !absl::StrContainsIgnoreCase(sql, kRegexpName)) return false;
  if (type == "table" && !HasKeyword(sql, "AS")) return false;
  return std::ranges::any_of(DdlReferences::Of(sql).functions, [](const std::string& function) {
    return absl::EqualsIgnoreCase(function, kRegexpName);
  });
}

}  // namespace

absl::StatusOr<std::vector<FrozenTable>> FindFrozenTables(Connection& connection) {
  ABSL_ASSIGN_OR_RETURN(Statement objects,
                        connection.Query("SELECT type, name, tbl_name, sql FROM sqlite_schema "
                                         "WHERE rootpage > 0 OR type = 'trigger'"));
  std::vector<FrozenTable> tables;
  ABSL_RETURN_IF_ERROR(objects.ForEachRow([&]() -> absl::Status {
    const std::string_view type = objects.bytes(0);
    const std::string_view name = objects.bytes(1);
    const std::string_view sql = objects.bytes(3);
    ABSL_ASSIGN_OR_RETURN(std::string used, ExactNameIn(connection, type, name, sql));
    if (used.empty() && StoresResultOfRegexp(type, sql)) used = "REGEXP";
    if (used.empty()) return absl::OkStatus();
    tables.emplace_back(std::string(objects.bytes(2)),
                        absl::StrCat("the ", type, " ", name, " uses another program's ", used));
    return absl::OkStatus();
  }));
  return tables;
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
      ABSL_RETURN_IF_ERROR(names.ForEachRow(
          [&] { refusals_.emplace(absl::AsciiStrToLower(names.bytes(0)), refusal); }));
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

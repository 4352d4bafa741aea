#include "storage/migrations/baseline.h"

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/text.h"
#include "storage/migrations/apply.h"
#include "storage/migrations/plan.h"
#include "storage/migrations/removal.h"
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::storage {
namespace {

struct SchemaObject {
  std::string label;  // "table price"
  std::string table;  // In lower case.
  std::string sql;
  std::string columns;  // A table's, as results spell them.
};
using ObjectId = std::pair<std::string, std::string>;  // The type, and the name in lower case.
using SchemaObjects = absl::btree_map<ObjectId, SchemaObject>;

absl::StatusOr<SchemaObjects> ReadSchemaObjects(Connection& connection) {
  ABSL_ASSIGN_OR_RETURN(Statement rows, connection.Query(R"(
      SELECT type, name, lower(tbl_name), sql,
             CASE WHEN type = 'table' AND rootpage > 0
             THEN (SELECT group_concat(name) FROM pragma_table_xinfo(object.name)) END
      FROM sqlite_schema AS object WHERE name NOT LIKE 'sqlite\_%' ESCAPE '\')"));
  SchemaObjects objects;
  ABSL_RETURN_IF_ERROR(rows.ForEachRow([&] {
    if (IsReservedName(rows.bytes(1))) return;
    objects[{std::string(rows.bytes(0)), absl::AsciiStrToLower(rows.bytes(1))}] = {
        absl::StrCat(rows.bytes(0), " ", rows.bytes(1)), std::string(rows.bytes(2)),
        std::string(rows.bytes(3)), std::string(rows.bytes(4))};
  }));
  return objects;
}

// Whether the word, without quotes, could be valid in the place of a name and mean something else.
bool QuotesMatter(std::string_view word) {
  static constexpr std::string_view kWords[] = {
      "null",   "true", "false",   "current_date", "current_time", "current_timestamp", "distinct",
      "unique", "not",  "primary", "default",      "collate",      "references",        "check"};
  return std::ranges::find(kWords, word) != std::end(kWords);
}

// The tokens of `sql`, spelt so that two forms with one meaning are equal. SQLite itself leaves IF
// NOT EXISTS out of the text that it stores.
std::vector<std::string> CanonicalTokens(std::string_view sql) {
  std::vector<std::string> canonical;
  SqlTokens tokens(sql);
  bool after_default = false;
  for (SqlToken token = tokens.NextCode(); token.kind != SqlToken::kEnd;
       token = tokens.NextCode()) {
    const std::string word = absl::AsciiStrToLower(token.Unquoted());
    const bool bare = token.kind == SqlToken::kWord;
    if (token.kind == SqlToken::kSymbol || (bare && QuotesMatter(word)) ||
        (bare && (absl::ascii_isdigit(word[0]) || tokens.rest().starts_with('\'')))) {
      canonical.push_back(word);
    } else if (token.kind == SqlToken::kString || after_default) {  // There, a name is a string.
      canonical.push_back("'" + token.Unquoted());
    } else {
      canonical.push_back('"' + word);
    }
    after_default =
        token.Is("DEFAULT") && !(canonical.size() > 1 && canonical.end()[-2] == "\"set");
  }
  return canonical;
}

absl::StatusOr<SchemaObjects> PlannedObjects(Connection& live,
                                             const v1::BaselineMigrationsRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const auto scratch, Connection::OpenScratch(live.settings()));
  const auto check = [&] { return live.CheckSupervision(); };
  const Supervision supervision(*scratch, check);
  ABSL_RETURN_IF_ERROR(scratch->Control("BEGIN"));
  const absl::Status ran =
      ApplyMigrations(*scratch, request.module(), request.migrations()).status();
  if (ran.ok()) return ReadSchemaObjects(*scratch);
  v1::Error error = ToError(ran);
  error.mutable_message()->append(" (a baseline runs the plan on an empty database)");
  return ToStatus(error);
}

void CompareSchemas(const SchemaObjects& planned, const SchemaObjects& live, const Migrations& plan,
                    v1::BaselineMigrationsResponse& response) {
  const auto differ = [&](std::string_view label, std::string_view ours, std::string_view theirs) {
    v1::SchemaDifference& difference = *response.add_differences();
    difference.set_object(Excerpt(label, kMiB));
    difference.set_planned(Excerpt(ours, kMiB));
    difference.set_live(Excerpt(theirs, kMiB));
  };
  for (const auto& [id, object] : planned) {
    const auto found = live.find(id);
    if (found == live.end()) {
      differ(object.label, object.sql, "");
    } else if (object.columns != found->second.columns ||
               CanonicalTokens(object.sql) != CanonicalTokens(found->second.sql)) {
      differ(object.label, object.sql, found->second.sql);
    }
  }
  absl::flat_hash_set<ObjectId> removed;
  for (const Removal& removal : RemovalsIn(plan)) removed.emplace(removal.type, removal.name);
  for (const auto& [id, object] : live) {
    if (planned.contains(id)) continue;
    if (removed.contains(id) || planned.contains({"table", object.table}) ||
        planned.contains({"view", object.table})) {
      differ(object.label, "", object.sql);
    }
  }
}

}  // namespace

absl::Status BaselineMigrations(Connection& connection,
                                const v1::BaselineMigrationsRequest& request,
                                v1::BaselineMigrationsResponse& response) {
  const Migrations& plan = request.migrations();
  ABSL_ASSIGN_OR_RETURN(const int applied, CountApplied(connection, request.module(), plan));
  if (applied == plan.size()) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const SchemaObjects planned, PlannedObjects(connection, request));
  ABSL_ASSIGN_OR_RETURN(const SchemaObjects live, ReadSchemaObjects(connection));
  ABSL_ASSIGN_OR_RETURN(const Migrations to_run, StatementsToRun(request.module(), plan));
  CompareSchemas(planned, live, to_run, response);
  if (!response.differences().empty()) return absl::OkStatus();

  const auto record = [&]() -> absl::Status {
    const auto run_nothing = [](const v1::Migration&) { return absl::OkStatus(); };
    ABSL_ASSIGN_OR_RETURN(const auto rows,
                          ApplyPending(connection, request.module(), plan, run_nothing));
    response.mutable_recorded()->Assign(rows.begin(), rows.end());
    return absl::OkStatus();
  };
  return request.dry_run() ? Rehearse(connection, record) : record();
}

}  // namespace inkwell::storage

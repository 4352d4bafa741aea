#include "storage/sqlite/token_updates.h"

#include <absl/strings/match.h>
#include <sqlite3.h>

#include <algorithm>

#include "base/text.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {
namespace {

constexpr char kEntityToken[] = "__cohesive_token";

}  // namespace

void TokenUpdates::NoteAssignment(std::string_view table, std::string_view column) {
  // Every entity write compares these two by itself.
  if (absl::EqualsIgnoreCase(column, "__cohesive_graph") ||
      absl::EqualsIgnoreCase(column, "__cohesive_shape")) {
    return;
  }
  const auto found = std::ranges::find(tables_, table, &Table::name);
  Table& noted = found != tables_.end() ? *found : tables_.emplace_back(std::string(table));
  noted.sets_token |= absl::EqualsIgnoreCase(column, kEntityToken);
}

absl::Status TokenUpdates::Check(Connection& connection) {
  for (const Table& table : tables_) {
    if (table.sets_token) continue;
    int not_null = 0;  // A copy made by CREATE TABLE ... AS has the column, but not this.
    const int code =
        sqlite3_table_column_metadata(connection.handle(), "main", table.name.c_str(), kEntityToken,
                                      nullptr, nullptr, &not_null, nullptr, nullptr);
    if (code != SQLITE_OK && code != SQLITE_ERROR) return connection.Failure(code);
    if (not_null == 0) continue;
    return kForbiddenSql(
        Excerpt(table.name),
        " holds entities, so an UPDATE of it must also set a new token, or a stale "
        "entity write could undo it; add `",
        kEntityToken, " = uuid()` to its SET, or in a trigger `", kEntityToken,
        " = hex(randomblob(16))`");
  }
  clear();
  return absl::OkStatus();
}

}  // namespace inkwell::storage

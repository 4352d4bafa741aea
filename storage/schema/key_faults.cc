#include "storage/schema/key_faults.h"

#include <absl/container/flat_hash_map.h>

#include "base/text.h"

namespace inkwell::storage {
namespace {

absl::StatusOr<std::vector<ForeignKey>> ListForeignKeys(Connection& connection) {
  // The unary plus leaves affinity and collation to the parent's column, as a foreign key does.
  constexpr std::string_view kKeys = R"(
      SELECT child.name, fk."table",
             EXISTS (SELECT 1 FROM pragma_table_list(fk."table")),
             group_concat(format('c."%w"', fk."from"), ' || '', '' || ' ORDER BY fk.seq),
             group_concat(format('p."%w" = +c."%w"', coalesce(fk."to",
                 (SELECT name FROM pragma_table_info(fk."table") WHERE pk = fk.seq + 1)),
                 fk."from"), ' AND '),
             child.sql LIKE '%deferred%'
      FROM sqlite_schema AS child, pragma_foreign_key_list(child.name) AS fk
      WHERE child.type = 'table' GROUP BY child.name, fk.id)";
  ABSL_ASSIGN_OR_RETURN(Statement rows, connection.Query(kKeys));
  std::vector<ForeignKey> keys;
  ABSL_RETURN_IF_ERROR(rows.ForEachRow([&] {
    ForeignKey& key = keys.emplace_back(std::string(rows.bytes(0)), std::string(rows.bytes(1)),
                                        rows.integer(2) != 0, rows.integer(5) != 0);
    key.orphans_query =
        absl::StrCat("SELECT ", rows.bytes(3), " || '', count(*) FROM ", QuoteIdentifier(key.child),
                     " AS c WHERE (", rows.bytes(3), ") IS NOT NULL");
    if (key.parent_exists) {
      absl::StrAppend(&key.orphans_query, " AND NOT EXISTS (SELECT 1 FROM ",
                      QuoteIdentifier(key.parent), " AS p WHERE ", rows.bytes(4), ")");
    }
    key.orphans_query += " GROUP BY 1";
  }));
  return keys;
}

absl::Status AddOrphans(Connection& connection, const ForeignKey& key,
                        std::vector<KeyFault>& faults) {
  ABSL_ASSIGN_OR_RETURN(Statement rows, connection.Query(key.orphans_query));
  return rows.ForEachRow([&] {
    faults.emplace_back(KeyFault::Kind::kOrphans, key.parent, std::string(rows.bytes(0)),
                        rows.integer(1),
                        absl::StrCat("rows of ", key.child, " would refer to (",
                                     Excerpt(rows.bytes(0)), "), which is not in ", key.parent));
  });
}

}  // namespace

absl::StatusOr<bool> IsReferenced(Connection& connection, std::string_view table) {
  constexpr std::string_view kChild = R"(
      SELECT 1 FROM sqlite_schema AS child, pragma_foreign_key_list(child.name) AS fk
      WHERE child.type = 'table' AND child.sql LIKE '%references%'
        AND fk."table" = ?1 COLLATE NOCASE)";
  ABSL_ASSIGN_OR_RETURN(const std::string found, connection.QueryText(kChild, {table}));
  return !found.empty();
}

absl::StatusOr<std::vector<KeyFault>> FindKeyFaults(
    Connection& connection, absl::FunctionRef<bool(const ForeignKey&)> wanted) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<ForeignKey> keys, ListForeignKeys(connection));
  std::vector<KeyFault> faults;
  absl::flat_hash_map<std::string, absl::StatusOr<std::string>> checks;
  for (const ForeignKey& key : keys) {
    if (!wanted(key)) continue;
    if (!key.parent_exists) {
      faults.emplace_back(KeyFault::Kind::kMissingParent, key.parent, "", 1,
                          absl::StrCat(key.child, " would refer to the table ", key.parent,
                                       ", which is gone; to rebuild a table, create the new one, "
                                       "drop the old one and only then rename, all in one "
                                       "transaction"));
    }
    const auto [check, is_new] = checks.try_emplace(key.child);
    absl::StatusOr<std::string>& any_broken = check->second;
    if (is_new) {
      any_broken = connection.QueryText("SELECT 1 FROM pragma_foreign_key_check(?1)", {key.child});
    }
    const bool mismatch = any_broken.status().message().contains("foreign key mismatch");
    if (!mismatch) {
      ABSL_RETURN_IF_ERROR(any_broken.status());
      if (any_broken->empty()) continue;
    } else if (is_new) {
      faults.emplace_back(
          KeyFault::Kind::kNoParentKey, key.child, "", 1,
          ToError(any_broken.status()).message() + ": the parent needs a unique key");
    }
    // One malformed key stops SQLite's check of the whole child, but its other keys still count.
    absl::Status status = AddOrphans(connection, key, faults);
    if (!status.ok() && !(mismatch && kInvalidSql.Is(status))) return status;
  }
  return faults;
}

}  // namespace inkwell::storage

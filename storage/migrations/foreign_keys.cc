#include "storage/migrations/foreign_keys.h"

#include <absl/cleanup/cleanup.h>
#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <sqlite3.h>

#include <algorithm>
#include <tuple>

#include "proto/support/text.h"

namespace inkwell::storage {
namespace {

// The tables that a run drops or renames, by lower-case name.
class MovedTables {
 public:
  explicit MovedTables(std::span<const Removal> removals) {
    for (const Removal& removal : removals) {
      if (removal.type != "table") continue;
      names_.insert(removal.name);
      if (!removal.renamed_to) continue;
      names_.insert(*removal.renamed_to);
      const std::string from = Lineage(removal.name);
      const std::string to = Lineage(*removal.renamed_to);
      if (from != to) same_as_[from] = to;
    }
  }

  bool Has(std::string_view name) const { return names_.contains(absl::AsciiStrToLower(name)); }

  // One name for all those that renames connect.
  std::string Lineage(std::string_view table) const {
    std::string name = absl::AsciiStrToLower(table);
    while (same_as_.contains(name)) name = same_as_.at(name);
    return name;
  }

 private:
  absl::flat_hash_set<std::string> names_;
  absl::flat_hash_map<std::string, std::string> same_as_;
};

struct ForeignKey {
  std::string child;
  std::string parent;
  bool parent_exists = false;
  bool may_be_deferred = false;
  std::string orphans_query;  // Gives each value that has no parent row, and how many rows hold it.
};

// A fault is known by its parent and its value: a rebuild may change rowids and the child's name.
enum class FaultKind { kMissingParent, kNoParentKey, kOrphans };
using FaultId = std::tuple<FaultKind, std::string, std::string>;
struct Fault {
  int64_t count = 0;
  std::string description;
};
using Faults = absl::btree_map<FaultId, Fault>;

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
  while (true) {
    ABSL_ASSIGN_OR_RETURN(const bool found, rows.Step());
    if (!found) return keys;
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
  }
}

void AddFault(Faults& faults, FaultId id, int64_t count, std::string description) {
  Fault& fault = faults[std::move(id)];
  fault.count += count;
  fault.description = std::move(description);
}

absl::Status AddOrphans(Connection& connection, const ForeignKey& key, const MovedTables& moved,
                        Faults& faults) {
  ABSL_ASSIGN_OR_RETURN(Statement rows, connection.Query(key.orphans_query));
  while (true) {
    ABSL_ASSIGN_OR_RETURN(const bool found, rows.Step());
    if (!found) return absl::OkStatus();
    AddFault(faults, {FaultKind::kOrphans, moved.Lineage(key.parent), std::string(rows.bytes(0))},
             rows.integer(1),
             absl::StrCat("rows of ", key.child, " would refer to (", Excerpt(rows.bytes(0)),
                          "), which is not in ", key.parent));
  }
}

enum class KeyScope { kAtRisk, kAll };

absl::StatusOr<Faults> FindFaults(Connection& connection, const MovedTables& moved,
                                  KeyScope scope) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<ForeignKey> keys, ListForeignKeys(connection));
  Faults faults;
  absl::flat_hash_map<std::string, absl::StatusOr<std::string>> checks;
  for (const ForeignKey& key : keys) {
    // A drop upsets SQLite's one count of deferred violations, so it vouches for no deferred key.
    const bool at_risk = moved.Has(key.child) || moved.Has(key.parent) || key.may_be_deferred;
    if (scope == KeyScope::kAtRisk && !at_risk) continue;
    if (!key.parent_exists && moved.Has(key.parent)) {
      AddFault(faults, {FaultKind::kMissingParent, absl::AsciiStrToLower(key.parent), ""}, 1,
               absl::StrCat(key.child, " would refer to the table ", key.parent,
                            ", which is gone; to rebuild a table, create the new one, drop the "
                            "old one and only then rename"));
    }
    const auto [check, is_new] = checks.try_emplace(key.child);
    absl::StatusOr<std::string>& any_broken = check->second;
    if (is_new) {
      any_broken = connection.QueryText("SELECT 1 FROM pragma_foreign_key_check(?1)", {key.child});
    }
    if (any_broken.status().message().contains("foreign key mismatch")) {
      AddFault(faults, {FaultKind::kNoParentKey, moved.Lineage(key.child), ""}, is_new ? 1 : 0,
               ToError(any_broken.status()).message() + ": the parent needs a unique key");
      continue;
    }
    ABSL_RETURN_IF_ERROR(any_broken.status());
    if (any_broken->empty()) continue;
    ABSL_RETURN_IF_ERROR(AddOrphans(connection, key, moved, faults));
  }
  return faults;
}

absl::Status RefuseNewFaults(const Faults& before, const Faults& after) {
  for (const auto& [id, fault] : after) {
    const auto old = before.find(id);
    if (old == before.end() || old->second.count < fault.count) {
      return kBrokenForeignKeys(fault.description);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status WithoutForeignKeys(Connection& connection, absl::FunctionRef<absl::Status()> drop) {
  // Unlike the PRAGMA, this works inside a transaction.
  sqlite3_db_config(connection.handle(), SQLITE_DBCONFIG_ENABLE_FKEY, 0, nullptr);
  const absl::Cleanup restore = [&] {
    sqlite3_db_config(connection.handle(), SQLITE_DBCONFIG_ENABLE_FKEY, 1, nullptr);
  };
  return drop();
}

absl::Status GuardForeignKeys(Connection& connection, std::span<const Removal> removals,
                              absl::FunctionRef<absl::Status()> run) {
  if (std::ranges::none_of(removals, &Removal::drops_table)) {
    ABSL_RETURN_IF_ERROR(run());
    return connection.CheckDeferredKeys();
  }
  const MovedTables moved(removals);
  KeyScope scope = KeyScope::kAtRisk;
  ABSL_ASSIGN_OR_RETURN(Faults before, FindFaults(connection, moved, scope));
  // This also clears SQLite's count of deferred violations, which a dropped table leaves wrong.
  const absl::Cleanup stop_deferring = [&] {
    connection.Control("PRAGMA defer_foreign_keys = OFF").IgnoreError();
  };
  if (!before.empty()) {
    // Rows that were orphans already must be copied, so the comparison alone judges every key.
    scope = KeyScope::kAll;
    ABSL_ASSIGN_OR_RETURN(before, FindFaults(connection, moved, scope));
    ABSL_RETURN_IF_ERROR(connection.Control("PRAGMA defer_foreign_keys = ON"));
  }
  ABSL_RETURN_IF_ERROR(run());
  if (!connection.CheckDeferredKeys().ok()) scope = KeyScope::kAll;
  ABSL_ASSIGN_OR_RETURN(const Faults after, FindFaults(connection, moved, scope));
  return RefuseNewFaults(before, after);
}

}  // namespace inkwell::storage

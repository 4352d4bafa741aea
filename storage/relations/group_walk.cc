#include "storage/relations/group_walk.h"

#include <absl/strings/match.h>

#include <algorithm>

namespace inkwell::storage::relations {
namespace {

struct Index {
  struct Column {
    std::string name;
    std::string collation;
  };

  std::string name;
  bool holds_rows = false;  // The primary key of a table without a rowid.
  std::vector<Column> columns;
};

// Those of `table` that have all its rows.
absl::StatusOr<std::vector<Index>> ReadIndexes(Connection& connection, std::string_view table) {
  ABSL_ASSIGN_OR_RETURN(
      Statement rows,
      connection.Query("SELECT i.name, i.origin = 'pk' AND t.wr, c.name, c.coll"
                       " FROM pragma_table_list(?1) t, pragma_index_list(?1, 'main') i,"
                       " pragma_index_xinfo(i.name, 'main') c"
                       " WHERE t.schema = 'main' AND NOT i.partial AND c.\"key\""
                       " ORDER BY i.name, c.seqno",
                       {table}));
  std::vector<Index> indexes;
  ABSL_RETURN_IF_ERROR(rows.ForEachRow([&] {
    if (indexes.empty() || indexes.back().name != rows.bytes(0)) {
      indexes.push_back({.name = std::string(rows.bytes(0)), .holds_rows = rows.integer(1) != 0});
    }
    indexes.back().columns.push_back({std::string(rows.bytes(2)), std::string(rows.bytes(3))});
  }));
  return indexes;
}

// The columns by which a row is looked up. None if a column of the user's hides the rowid.
absl::StatusOr<std::vector<Index::Column>> RowLocator(Connection& connection,
                                                      std::string_view table,
                                                      std::span<const Index> indexes) {
  const auto primary = std::ranges::find_if(indexes, &Index::holds_rows);
  if (primary != indexes.end()) return primary->columns;
  ABSL_ASSIGN_OR_RETURN(
      const std::string hiding,
      connection.QueryText(
          "SELECT name FROM pragma_table_xinfo(?1, 'main') WHERE lower(name) = '_rowid_'",
          {table}));
  std::vector<Index::Column> locator;
  if (hiding.empty()) locator.push_back({.name = "_rowid_"});
  return locator;
}

bool CanBeIndexed(const Term& term) {
  return !term.column.empty() && term.definite() && !IsSharedCollation(term.collation());
}

bool Serves(const Index::Column& column, const Term& term) {
  return CanBeIndexed(term) && absl::EqualsIgnoreCase(column.name, term.column) &&
         absl::EqualsIgnoreCase(column.collation, term.exact ? term.collation() : "BINARY");
}

// How an index serves a representative.
struct Fit {
  const Index* index = nullptr;
  std::vector<Term> keys;  // In the index's order.
  size_t sort_keys = 0;    // How many follow them there. 0 if it is of no use.
};

Fit FitOf(const Index& index, std::span<const Term> keys, std::span<const OrderKey> order) {
  Fit fit{.index = &index};
  std::vector<Term> unplaced(keys.begin(), keys.end());
  for (const Index::Column& column : index.columns) {
    const auto key = std::ranges::find_if(unplaced, [&](auto& k) { return Serves(column, k); });
    if (key != unplaced.end()) {
      fit.keys.push_back(*key);
      unplaced.erase(key);
    } else if (unplaced.empty() && fit.sort_keys < order.size() &&
               Serves(column, order[fit.sort_keys].term)) {
      ++fit.sort_keys;
    } else {
      break;
    }
  }
  return fit;
}

// The names in the walk: the table "g<n>" has the distinct values of the first n keys, in the
// columns "k0", "k1" and so on, and after each run of them a row that ends with NULL.
Sql WalkTable(size_t keys) { return Sql::Name(absl::StrCat("g", keys)); }
Sql WalkColumn(size_t key) { return Sql::Name(absl::StrCat("k", key)); }

// That the first `count` keys are those of the current row of `walk`.
std::vector<Sql> InGroup(std::span<const Term> keys, size_t count, const Sql& walk) {
  std::vector<Sql> terms;
  terms.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    terms.push_back({keys[i].Collated(), " = ", walk, ".", WalkColumn(i)});
  }
  return terms;
}

// For each row of the table of `known` keys: its first `level` keys, and the least value of the
// next that meets `condition`.
Sql WalkStep(const Sql& table, std::span<const Term> keys, size_t level, size_t known,
             const Sql& condition) {
  const Sql walk = WalkTable(known);
  const Term& key = keys[level];
  std::vector<Sql> where = InGroup(keys, level, walk);
  where.push_back({key.Collated(), condition});
  std::vector<Sql> columns;
  columns.reserve(level + 1);
  for (size_t i = 0; i < level; ++i) columns.push_back(WalkColumn(i));
  columns.push_back({"(SELECT ", key.value, " FROM ", table, " WHERE ", Sql::List(where, " AND "),
                     " ORDER BY ", key.Collated(), " LIMIT 1)"});
  Sql select = {"SELECT ", Sql::List(columns, ", ")};
  if (known == 0) return select;
  return {select, " FROM ", walk, " WHERE ", WalkColumn(known - 1), " IS NOT NULL"};
}

// A subquery with a row for each group, and rows that end with NULL and so match nothing.
Sql DistinctKeys(const Sql& table, std::span<const Term> keys) {
  std::vector<Sql> levels;
  std::vector<Sql> columns;
  for (size_t level = 0; level < keys.size(); ++level) {
    const Sql walk = WalkTable(level + 1);
    columns.push_back(WalkColumn(level));
    levels.push_back({walk, "(", Sql::List(columns, ", "), ") AS (",
                      WalkStep(table, keys, level, level, " IS NOT NULL"), " UNION ALL ",
                      WalkStep(table, keys, level, level + 1, {" > ", walk, ".", columns.back()}),
                      ")"});
  }
  return {"(WITH RECURSIVE ", Sql::List(levels, ", "), " SELECT * FROM ", WalkTable(keys.size()),
          ")"};
}

// Whether SQLite's statistics make its own DISTINCT seek from key to key, which beats the walk.
absl::StatusOr<bool> SeeksForDistinct(Connection& connection, const Fit& fit) {
  if (fit.keys.size() != 1) return false;
  ABSL_ASSIGN_OR_RETURN(
      const std::string analyzed,
      connection.QueryText("SELECT 1 FROM sqlite_schema WHERE name = 'sqlite_stat1'"));
  if (analyzed.empty()) return false;
  // The second number is the rows for each key. SQLite asks for about 12.
  ABSL_ASSIGN_OR_RETURN(
      const std::string many,
      connection.QueryText("SELECT 1 FROM sqlite_stat1 WHERE idx = ?1"
                           " AND CAST(substr(stat, instr(stat, ' ')) AS INTEGER) >= 16",
                           {fit.index->name}));
  return !many.empty();
}

// Each subquery gives the table the same alias, so the filters and keys hold in all as they are.
Select WalkSelect(const Scope& scope, const Fit& fit, std::span<const OrderKey> order,
                  std::span<const Index::Column> locator, const Sql& groups, bool plain_distinct) {
  const Sql& table = scope.select.from[0].table;
  const Sql indexed = {table, " INDEXED BY ", Sql::Name(fit.index->name)};
  std::vector<Sql> where = InGroup(fit.keys, fit.keys.size(), groups);
  where.insert(where.end(), scope.select.where.begin(), scope.select.where.end());
  std::vector<Sql> columns;
  for (const Index::Column& column : locator) {
    columns.push_back(
        {Sql::Name(scope.sole_table->alias), ".", Sql::Name(column.name),
         column.collation.empty() ? Sql() : Sql{" COLLATE ", Sql::Name(column.collation)}});
  }
  const Sql row = Sql::List(columns, ", ");
  const Sql distinct = plain_distinct ? Sql{"(SELECT DISTINCT ",
                                            fit.keys[0].Collated(),
                                            " AS ",
                                            WalkColumn(0),
                                            " FROM ",
                                            indexed,
                                            ")"}
                                      : DistinctKeys(indexed, fit.keys);
  Select select;
  select.from.push_back({.table = {distinct, " AS ", groups, " CROSS JOIN ", table}});
  select.where.push_back({"(", row, ") = (SELECT ", row, " FROM ", indexed, " WHERE ",
                          Sql::List(where, " AND "), OrderBy(order), " LIMIT 1)"});
  // Keeps SQLite from merging it into a join, which would walk again for each outer row.
  select.tail = " LIMIT -1";
  return select;
}

}  // namespace

absl::StatusOr<bool> TryGroupWalk(Compilation& compilation, std::span<const Term> keys,
                                  std::span<const OrderKey> order, Scope& scope) {
  if (!scope.sole_table || !std::ranges::all_of(keys, CanBeIndexed) ||
      std::ranges::all_of(scope.origins[0].identity, &Term::fixed)) {
    return false;
  }
  Connection& connection = compilation.connection;
  const std::string& table = scope.sole_table->name;
  ABSL_ASSIGN_OR_RETURN(compilation.dependencies.schema_version, SchemaVersion(connection));
  ABSL_ASSIGN_OR_RETURN(const std::vector<Index> indexes, ReadIndexes(connection, table));
  Fit best;
  for (const Index& index : indexes) {
    Fit fit = FitOf(index, keys, order);
    if (fit.sort_keys > best.sort_keys) best = std::move(fit);
  }
  if (best.index == nullptr) return false;
  ABSL_ASSIGN_OR_RETURN(const auto locator, RowLocator(connection, table, indexes));
  if (locator.empty()) return false;
  ABSL_ASSIGN_OR_RETURN(const bool plain_distinct, SeeksForDistinct(connection, best));
  scope.select =
      WalkSelect(scope, best, order, locator, Sql::Name(compilation.NewAlias()), plain_distinct);
  scope.Enclose(compilation.NewAlias());
  return true;
}

}  // namespace inkwell::storage::relations

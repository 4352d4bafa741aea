#include "storage/sqlite/exact_schema.h"

#include <absl/strings/ascii.h>
#include <sqlite3.h>

#include "storage/sqlite/connection.h"

namespace inkwell::storage {
namespace {

using exactness::Affinity;

// By SQLite's rules, in their order.
Affinity AffinityOf(std::string_view declared_type, bool strict) {
  const std::string type = absl::AsciiStrToUpper(declared_type);
  if (type.contains("INT")) return Affinity::kInteger;
  if (type.contains("CHAR") || type.contains("CLOB") || type.contains("TEXT"))
    return Affinity::kText;
  if (type.empty() || type.contains("BLOB") || (strict && type == "ANY")) return Affinity::kBlob;
  if (type.contains("REAL") || type.contains("FLOA") || type.contains("DOUB"))
    return Affinity::kReal;
  return Affinity::kNumeric;
}

// A brief request may need these once too, so they are not taken from the cache, which would turn
// it away.
absl::Status ForEachRowOf(Connection& connection, std::string_view sql, const Cell& argument,
                          absl::FunctionRef<void(const Statement&)> visit) {
  ABSL_ASSIGN_OR_RETURN(Statement rows, connection.PrepareAfresh(sql, Trust::kInternal));
  ABSL_RETURN_IF_ERROR(rows.Bind(0, argument));
  return rows.ForEachRow([&] { visit(rows); });
}

}  // namespace

absl::StatusOr<std::vector<std::string>> TablesWithExactSql(Connection& connection) {
  ABSL_ASSIGN_OR_RETURN(Statement rows, connection.Query(R"(
      SELECT name FROM sqlite_schema
      WHERE type = 'table' AND (sql LIKE '%exact\_%' ESCAPE '\' OR sql LIKE '%decimal\_%' ESCAPE '\'
                                OR sql LIKE '%instant\_%' ESCAPE '\'))"));
  std::vector<std::string> names;
  ABSL_RETURN_IF_ERROR(rows.ForEachRow([&] { names.emplace_back(rows.bytes(0)); }));
  return names;
}

absl::StatusOr<exactness::TableType> ReadTableType(Connection& connection,
                                                   const std::string& table) {
  constexpr std::string_view kColumns = R"(
      SELECT c.name, c.type, c.hidden, iif(c.type = 'ANY' COLLATE NOCASE,
                                           (SELECT strict FROM pragma_table_list(?1)), 0)
      FROM pragma_table_xinfo(?1, 'main') AS c)";
  constexpr int kVirtual = 2;
  exactness::TableType type;
  ABSL_RETURN_IF_ERROR(ForEachRowOf(connection, kColumns, table, [&](const Statement& row) {
    type.columns.push_back({.table = table,
                            .name = std::string(row.bytes(0)),
                            .index = static_cast<int>(type.columns.size()),
                            .declared_type = std::string(row.bytes(1)),
                            .affinity = AffinityOf(row.bytes(1), row.integer(3) != 0),
                            .stored = row.integer(2) != kVirtual});
  }));
  for (exactness::ColumnType& column : type.columns) {
    const char* collation = nullptr;
    const int code = sqlite3_table_column_metadata(connection.handle(), "main", table.c_str(),
                                                   column.name.c_str(), nullptr, &collation,
                                                   nullptr, nullptr, nullptr);
    if (code == SQLITE_ERROR) continue;  // Of a view.
    if (code != SQLITE_OK) return connection.Failure(code);
    if (!IsSharedCollation(collation)) column.declared_exact = KindOfCollation(collation);
    if (column.affinity == Affinity::kText) column.exact = column.declared_exact;
    type.has_exact_columns |= column.exact != ExactKind::kNone;
  }
  return type;
}

absl::StatusOr<bool> ExactSchema::HasExactSql(Connection& connection, std::string_view table) {
  if (!with_exact_sql_) {
    ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> names, TablesWithExactSql(connection));
    with_exact_sql_.emplace(names.begin(), names.end());
  }
  return with_exact_sql_->contains(table);
}

absl::StatusOr<std::shared_ptr<const exactness::TableType>> ExactSchema::Table(
    Connection& connection, const std::string& name) {
  if (const auto found = tables_.find(name); found != tables_.end()) return found->second;
  ABSL_ASSIGN_OR_RETURN(exactness::TableType type, ReadTableType(connection, name));
  return tables_[name] = std::make_shared<const exactness::TableType>(std::move(type));
}

absl::StatusOr<std::shared_ptr<const exactness::Btree>> ExactSchema::BtreeAt(Connection& connection,
                                                                             int root_page) {
  if (const auto found = btrees_.find(root_page); found != btrees_.end()) return found->second;
  const auto btree = std::make_shared<exactness::Btree>();
  std::string name;
  std::string table;
  ABSL_RETURN_IF_ERROR(ForEachRowOf(connection,
                                    "SELECT name, tbl_name FROM sqlite_schema WHERE rootpage = ?1",
                                    int64_t{root_page}, [&](const Statement& row) {
                                      name = row.bytes(0);
                                      table = row.bytes(1);
                                    }));
  if (name.empty()) return nullptr;
  ABSL_ASSIGN_OR_RETURN(btree->table, Table(connection, table));
  const std::vector<exactness::ColumnType>& columns = btree->table->columns;
  btree->holds_rows = name == table;
  // This also lists the fields of a table without a rowid.
  ABSL_RETURN_IF_ERROR(ForEachRowOf(
      connection, "SELECT cid FROM pragma_index_xinfo(?1, 'main')", name,
      [&](const Statement& row) {
        const int64_t index = row.integer(0);
        btree->fields.push_back(index >= 0 && index < std::ssize(columns) ? &columns[index]
                                                                          : nullptr);
      }));
  if (btree->fields.empty()) {
    for (const exactness::ColumnType& column : columns) {
      if (column.stored) btree->fields.push_back(&column);
    }
  }
  return btrees_[root_page] = btree;
}

absl::StatusOr<std::shared_ptr<const exactness::TableType>> ExactSchema::TableOfTrigger(
    Connection& connection, std::string_view trigger) {
  ABSL_ASSIGN_OR_RETURN(
      const std::string table,
      connection.QueryText(
          "SELECT tbl_name FROM sqlite_schema WHERE type = 'trigger' AND name = ?1", {trigger}));
  if (table.empty()) return nullptr;
  return Table(connection, table);
}

}  // namespace inkwell::storage

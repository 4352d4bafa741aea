#include "storage/entities/table.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <map>

#include "base/text.h"

namespace inkwell::storage {
namespace {

std::string QuotedColumn(const Mapping& mapping, size_t field) {
  return QuoteIdentifier(mapping.fields()[field].column);
}

std::string KeyColumns(const Mapping& mapping) {
  std::string id = QuotedColumn(mapping, mapping.identity_index());
  if (!mapping.partitioned()) return id;
  return absl::StrCat(QuotedColumn(mapping, mapping.partition_index()), ", ", id);
}

// By the column's name in lower case, since SQLite ignores the case.
using Layout = std::map<std::string, std::string>;

std::string ColumnLayout(std::string_view type, bool not_null, int64_t place_in_key) {
  return absl::StrCat(
      absl::AsciiStrToUpper(type), not_null ? " NOT NULL" : "",
      place_in_key == 0 ? "" : absl::StrCat(", part ", place_in_key, " of the key"));
}

Layout MappedLayout(const Mapping& mapping) {
  Layout layout;
  for (size_t i = 0; const Mapping::Field& field : mapping.fields()) {
    const int place = i == mapping.partition_index() ? 1 : i == mapping.identity_index() ? 2 : 0;
    layout[absl::AsciiStrToLower(field.column)] =
        ColumnLayout(field.codec.column_type(), !field.codec.nullable(), place);
    ++i;
  }
  for (const std::string_view column : kReservedColumns) {
    layout[std::string(column)] =
        ColumnLayout(column == kReservedColumns[kVersionColumn] ? "INTEGER" : "TEXT", true, 0);
  }
  return layout;
}

// Without generated columns, which no write names.
absl::StatusOr<Layout> LiveLayout(Connection& connection, std::string_view table) {
  ABSL_ASSIGN_OR_RETURN(
      Statement columns,
      connection.Query(R"(SELECT name, type, "notnull", pk FROM pragma_table_info(?1))", {table}));
  Layout layout;
  ABSL_RETURN_IF_ERROR(columns.ForEachRow([&] {
    layout[absl::AsciiStrToLower(columns.bytes(0))] =
        ColumnLayout(columns.bytes(1), columns.integer(2) != 0, columns.integer(3));
  }));
  return layout;
}

}  // namespace

v1::Migration InitialMigration(const Mapping& mapping, std::string_view field_line_end) {
  std::string sql = absl::StrCat("CREATE TABLE ", QuoteIdentifier(mapping.table()), " (\n");
  for (const Mapping::Field& field : mapping.fields()) {
    absl::StrAppend(&sql, "    ", QuoteIdentifier(field.column), " ", field.codec.column_type(),
                    field.codec.nullable() ? "," : " NOT NULL,", field_line_end);
  }
  absl::StrAppend(&sql,
                  "    __cohesive_version INTEGER NOT NULL CHECK (__cohesive_version >= 0),\n"
                  "    __cohesive_token TEXT NOT NULL CHECK (length(__cohesive_token) > 0),\n"
                  "    __cohesive_graph TEXT NOT NULL,\n"
                  "    __cohesive_shape TEXT NOT NULL,\n"
                  "    PRIMARY KEY (",
                  KeyColumns(mapping), ")\n) STRICT;");
  v1::Migration migration;
  migration.set_version(1);
  migration.add_statements(std::move(sql));
  return migration;
}

std::string IndexOfIds(const Mapping& mapping) {
  return absl::StrCat("CREATE INDEX IF NOT EXISTS ", QuoteIdentifier(mapping.table() + "__by_id"),
                      " ON ", QuoteIdentifier(mapping.table()), " (",
                      QuotedColumn(mapping, mapping.identity_index()), ")");
}

Mapping::Sql StatementsFor(const Mapping& mapping) {
  const size_t count = mapping.fields().size();
  std::vector<std::string> columns;
  std::vector<std::string> parameters;
  std::vector<std::string> changes;
  for (size_t i = 0; i < count + kReservedColumns.size(); ++i) {
    columns.push_back(i < count ? QuotedColumn(mapping, i)
                                : std::string(kReservedColumns[i - count]));
    parameters.push_back(absl::StrCat("?", i + 1));
  }
  const auto equal = [&](size_t i) { return absl::StrCat(columns[i], " = ", parameters[i]); };
  for (size_t i = 0; i < count + kGraphColumn; ++i) {
    if (i != mapping.identity_index() && i != mapping.partition_index())
      changes.push_back(equal(i));
  }

  const std::string table = QuoteIdentifier(mapping.table());
  const std::string row = absl::StrJoin(columns, ", ");
  const std::string& id = columns[mapping.identity_index()];
  const std::string& partition = columns[mapping.partition_index()];
  const std::string select = absl::StrCat("SELECT ", row, " FROM ", table);
  const std::string at_key = absl::StrCat(" WHERE ", id, " = ?1 AND ", partition, " = ?2");
  const std::string insert =
      absl::StrCat("INSERT INTO ", table, " (", row, ") VALUES (", absl::StrJoin(parameters, ", "),
                   ") ON CONFLICT (", KeyColumns(mapping), ") DO ");
  const std::string set_if_same_shape =
      absl::StrCat(" SET ", absl::StrJoin(changes, ", "), " WHERE ", equal(count + kGraphColumn),
                   " AND ", equal(count + kShapeColumn));
  return {
      .upsert = absl::StrCat(insert, "UPDATE", set_if_same_shape),
      .insert = absl::StrCat(insert, "NOTHING"),
      .update = absl::StrCat(
          "UPDATE ", table, set_if_same_shape, " AND ", equal(mapping.identity_index()), " AND ",
          equal(mapping.partition_index()), " AND __cohesive_token = ?", columns.size() + 1),
      .erase = absl::StrCat("DELETE FROM ", table, at_key,
                            " AND __cohesive_graph = ?3 AND __cohesive_shape = ?4"
                            " AND (?5 IS NULL OR __cohesive_token = ?5)"),
      .stamp = absl::StrCat("SELECT __cohesive_graph, __cohesive_shape FROM ", table, at_key),
      .get = absl::StrCat(select, at_key),
      .get_anywhere = absl::StrCat(select, " WHERE ", id, " = ?1"),
      .list = absl::StrCat(select, " WHERE ", id, " > ?1 AND ",
                           mapping.partitioned() ? partition : "''", " = ?2 ORDER BY ", id),
  };
}

absl::Status CheckLayout(Connection& connection, const Mapping& mapping) {
  const std::string& table = mapping.table();
  const auto differs = [&](const auto&... how) {
    return kSchemaDiffers("the table \"", Excerpt(table), "\" does not fit the mapping: ", how...);
  };
  ABSL_ASSIGN_OR_RETURN(Layout live, LiveLayout(connection, table));
  if (live.empty()) return differs("it does not exist");
  for (const auto& [column, mapped] : MappedLayout(mapping)) {
    const auto found = live.extract(column);
    if (!found) return differs("it has no column \"", Excerpt(column), "\"");
    if (found.mapped() != mapped) {
      return differs("its column \"", Excerpt(column), "\" is ", found.mapped(), " instead of ",
                     mapped);
    }
  }
  if (!live.empty()) {
    return differs("no field has its column \"", Excerpt(live.begin()->first), "\"");
  }
  ABSL_ASSIGN_OR_RETURN(const std::string strict,
                        connection.QueryText("SELECT strict FROM pragma_table_list(?1)", {table}));
  if (strict != "1") return differs("it is not STRICT");
  ABSL_ASSIGN_OR_RETURN(
      const std::string collation,
      connection.QueryText("SELECT coll FROM pragma_index_list(?1) AS list, "
                           "pragma_index_xinfo(list.name) AS part "
                           "WHERE origin = 'pk' AND part.key AND upper(coll) <> 'BINARY'",
                           {table}));
  if (!collation.empty()) return differs("its key has the collation ", collation);
  return absl::OkStatus();
}

}  // namespace inkwell::storage

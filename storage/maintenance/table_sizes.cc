#include "storage/maintenance/table_sizes.h"

#include <string_view>

#include "base/text.h"

namespace inkwell::storage {

absl::Status ListTables(Connection& connection, const v1::ListTablesRequest& /*request*/,
                        v1::ListTablesResponse& response) {
  // The inner pages of an index or a WITHOUT ROWID table hold entries too; those of other tables
  // have no payload. In `temp`, a user's table cannot hide SQLite's dbstat.
  constexpr std::string_view kSizes = R"(
      SELECT tree.name, coalesce(object.type, 'table'), coalesce(object.tbl_name, tree.name),
             tree.entries, tree.bytes
      FROM (SELECT name, sum(iif(pagetype = 'leaf' OR payload > 0, ncell, 0)) AS entries,
                   sum(pgsize) AS bytes
            FROM temp.dbstat GROUP BY name) AS tree
      LEFT JOIN sqlite_schema AS object ON object.name = tree.name AND object.rootpage > 0
      ORDER BY 3, 2 DESC, 1)";
  ABSL_ASSIGN_OR_RETURN(Statement sizes, connection.Query(kSizes));
  const auto text = [&](int column) {  // Another program's names need not be UTF-8.
    const std::string_view bytes = sizes.bytes(column);
    return Excerpt(bytes, bytes.size());
  };
  return sizes.ForEachRow([&] {
    v1::StoredObject& object = *response.add_objects();
    object.set_name(text(0));
    object.set_type(text(1));
    object.set_table(text(2));
    object.set_rows(sizes.integer(3));
    object.set_bytes(sizes.integer(4));
  });
}

}  // namespace inkwell::storage

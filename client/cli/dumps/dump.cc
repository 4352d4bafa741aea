#include "client/cli/dumps/dump.h"

#include <absl/strings/str_split.h>

#include "base/error.h"
#include "base/text.h"
#include "client/cli/dumps/contents.h"
#include "client/cli/printing/destination.h"
#include "client/statement.h"
#include "storage/sqlite/script.h"

namespace inkwell::cli {
namespace {

class ServedSnapshot final : public Snapshot {
 public:
  ServedSnapshot(SqlSession& sql, CallOptions call) : sql_(sql), call_(call) {}

  absl::Status ForEachRow(const std::string& query, RowVisitor visit) override {
    SqlResults results = sql_.Query(Sql(query), call_);
    while (results.NextResult()) {
      while (const v1::Row* row = results.NextRow()) ABSL_RETURN_IF_ERROR(visit(*row));
    }
    return results.status();
  }

 private:
  SqlSession& sql_;
  const CallOptions call_;
};

// A definition may end in a comment, even in one that is not closed.
absl::Status PrintStatement(std::string_view sql) {
  std::string text;
  for (const char* end : {";\n", "\n;\n", "*/;\n"}) {
    text = absl::StrCat(sql, end);
    if (storage::FirstStatement(text).complete) break;
  }
  return WriteLines(text);
}

// To create it would create its shadow tables too, which SQL may not then fill.
absl::Status PrintVirtualTable(const StoredTable& table) {
  std::string sql = "INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql) VALUES";
  AppendLiterals(BatchRow("table", table.name, table.name, 0, table.sql), sql);
  return PrintStatement(absl::StrCat("PRAGMA writable_schema=ON;\n", sql));
}

absl::Status PrintTableWithRows(Snapshot& snapshot, const StoredTable& table) {
  ABSL_RETURN_IF_ERROR(PrintStatement(table.sql));
  const std::string start =
      absl::StrCat("INSERT INTO ", QuoteIdentifier(table.name),
                   table.has_all_columns ? "" : table.ColumnList(), " VALUES");
  std::string line;
  return snapshot.ForEachRow(table.Query(), [&](const v1::Row& row) {
    AppendLiterals(row, line = start);
    return WriteLines(line += ";\n");
  });
}

absl::Status PrintContents(Snapshot& snapshot) {
  ABSL_ASSIGN_OR_RETURN(const Contents contents, Contents::Of(snapshot));
  // By just these two lines, the sqlite3 shell knows a dump, and lets it write the schema table.
  ABSL_RETURN_IF_ERROR(WriteLines("PRAGMA foreign_keys=OFF;\nBEGIN TRANSACTION;\n"));
  bool has_virtual = false;
  for (const StoredTable& table : contents.tables) {
    has_virtual |= table.kind == StoredTable::Kind::kVirtual;
    ABSL_RETURN_IF_ERROR(table.kind == StoredTable::Kind::kVirtual
                             ? PrintVirtualTable(table)
                             : PrintTableWithRows(snapshot, table));
  }
  if (has_virtual) {
    ABSL_RETURN_IF_ERROR(PrintStatement("PRAGMA writable_schema=RESET"));
  }
  for (const auto* statements : {&contents.others, &contents.last_statements}) {
    for (const std::string& sql : *statements) ABSL_RETURN_IF_ERROR(PrintStatement(sql));
  }
  return PrintStatement("COMMIT");
}

}  // namespace

absl::Status Dump(SqlSession& sql, CallOptions call) {
  ServedSnapshot snapshot(sql, call);
  if (sql.in_transaction()) return PrintContents(snapshot);
  absl::Status status = sql.Execute(Sql("BEGIN READ"), call).status();
  if (status.ok()) status = PrintContents(snapshot);
  if (sql.in_transaction()) sql.Execute(Sql("ROLLBACK"), call).IgnoreError();
  return status;
}

}  // namespace inkwell::cli

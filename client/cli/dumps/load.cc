#include "client/cli/dumps/load.h"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "base/text.h"
#include "client/cli/bulk/batch_sender.h"
#include "client/cli/bulk/progress.h"
#include "client/cli/text/text_input.h"
#include "client/statement.h"

namespace inkwell::cli {
namespace {

absl::StatusOr<uint64_t> CopyRows(Snapshot& source, const StoredTable& table, SqlSession& sql,
                                  CallOptions call, Progress& progress) {
  const std::string start =
      absl::StrCat("INSERT INTO ", QuoteIdentifier(table.name), table.ColumnList(), " VALUES");
  const std::string insert = absl::StrCat(
      start, "(", absl::StrJoin(std::vector<std::string>(table.columns.size(), "?"), ","), ")");
  BatchSender sender(sql, call);
  const auto flush = [&] {
    const absl::Status sent = sender.Send(insert);
    return sent.ok() ? sender.Wait() : sent;
  };
  uint64_t count = 0;
  ABSL_RETURN_IF_ERROR(source.ForEachRow(table.Query(), [&](const v1::Row& row) -> absl::Status {
    ++count;
    if (std::ranges::any_of(row.values(),
                            &v1::Value::has_malformed_text)) {  // No binding has that.
      ABSL_RETURN_IF_ERROR(flush());
      std::string literal = start;
      AppendLiterals(row, literal);
      return sql.Execute(Sql(literal), call).status();
    }
    sender.rows().BeginRow();
    for (const v1::Value& value : row.values()) sender.rows().Add(value);
    sender.rows().EndRow();
    if (!sender.full()) return absl::OkStatus();
    progress.Show(table.name, count);
    return sender.Send(insert);
  }));
  ABSL_RETURN_IF_ERROR(flush());
  return count;
}

}  // namespace

absl::StatusOr<LoadReport> Load(Snapshot& source, SqlSession sql, CallOptions call) {
  ABSL_ASSIGN_OR_RETURN(const Contents contents, Contents::Of(source));
  if (contents.tables.empty() && contents.others.empty())
    return kBadInput("the input makes no tables");
  const auto run = [&](const std::string& statement) {
    const absl::Status status = sql.Execute(Sql(statement), call).status();
    return status.ok() ? status
                       : WithContext(status, Excerpt(statement.substr(0, statement.find('(')), 60));
  };
  ABSL_RETURN_IF_ERROR(
      sql.Execute(Sql("PRAGMA foreign_keys=OFF; BEGIN; PRAGMA inkwell_load"), call).status());
  // A virtual table makes its shadow tables, and puts first rows into them.
  for (const StoredTable& table : contents.tables) {
    ABSL_RETURN_IF_ERROR(run(table.kind == StoredTable::Kind::kShadow
                                 ? "DELETE FROM " + QuoteIdentifier(table.name)
                                 : table.sql));
  }
  LoadReport report;
  Progress progress;
  for (const StoredTable& table : contents.tables) {
    report.tables += table.kind == StoredTable::Kind::kShadow ? 0 : 1;
    if (table.kind == StoredTable::Kind::kVirtual) continue;
    const absl::StatusOr<uint64_t> rows = CopyRows(source, table, sql, call, progress);
    if (!rows.ok()) return WithContext(rows.status(), absl::StrCat("the table ", table.name));
    report.rows += table.kind == StoredTable::Kind::kShadow ? 0 : *rows;
  }
  for (const auto* statements : {&contents.others, &contents.last_statements}) {
    for (const std::string& statement : *statements) ABSL_RETURN_IF_ERROR(run(statement));
  }
  ABSL_RETURN_IF_ERROR(sql.Execute(Sql("COMMIT"), call).status());
  return report;
}

}  // namespace inkwell::cli

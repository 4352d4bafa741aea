#include "client/cli/output.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <string>
#include <utility>

#include "base/error.h"
#include "client/cli/json_lines.h"
#include "client/cli/table.h"

namespace inkwell::cli {
namespace {

constexpr ErrorKind kOutputFailed{absl::StatusCode::kDataLoss, "OUTPUT_FAILED"};

absl::Status StdoutStatus(bool written) {
  if (written) return absl::OkStatus();
  return kOutputFailed("cannot write to standard output: ", std::strerror(errno),
                       "; any changes to the database were made");
}

}  // namespace

absl::Status WriteStdout(std::string_view text) {
  return StdoutStatus(std::fwrite(text.data(), 1, text.size(), stdout) == text.size());
}

absl::Status FlushStdout() { return StdoutStatus(std::fflush(stdout) == 0); }

v1::StatementResult NewReport(std::initializer_list<std::string_view> columns) {
  v1::StatementResult report;
  for (const std::string_view name : columns) report.add_columns()->set_name(name);
  return report;
}

absl::Status Output::Print(RowStream& rows) {
  if (!rows.columns().empty()) {
    ABSL_RETURN_IF_ERROR(PrintRows(rows.columns(), [&] { return rows.Next(); }));
  } else {
    (void)rows.Next();  // The status comes at the end.
  }
  return rows.status();
}

absl::Status Output::Print(SqlResults& results) {
  while (results.NextResult()) {
    const Columns& columns = results.result().columns();
    if (columns.empty()) (void)results.NextRow();
    ABSL_RETURN_IF_ERROR(columns.empty() ? Print(results.result())
                                         : PrintRows(columns, [&] { return results.NextRow(); }));
  }
  return results.status();
}

absl::Status Output::Print(const v1::StatementResult& result) {
  if (!result.columns().empty()) {
    auto row = result.rows().begin();
    return PrintRows(result.columns(),
                     [&] { return row == result.rows().end() ? nullptr : &*row++; });
  }
  const uint64_t changed = result.rows_changed();
  if (format_ == Format::kJson)
    return WriteStdout(absl::StrCat("{\"rows_changed\":", changed, "}\n"));
  return WriteStdout(absl::StrCat(std::exchange(after_table_, false) ? "\n" : "", changed,
                                  changed == 1 ? " row" : " rows", " changed\n"));
}

absl::Status Output::PrintRows(const Columns& columns, RowSource next) {
  if (format_ == Format::kJson) return PrintJsonLines(columns, next);
  if (std::exchange(after_table_, true)) {
    ABSL_RETURN_IF_ERROR(WriteStdout("\n"));
  }
  return PrintTable(columns, next);
}

}  // namespace inkwell::cli

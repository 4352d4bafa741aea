#include "client/cli/printing/output.h"

#include <iostream>
#include <string>
#include <utility>

#include "base/error.h"
#include "client/cli/printing/csv.h"
#include "client/cli/printing/json_lines.h"
#include "client/cli/printing/plan_tree.h"
#include "client/cli/printing/table.h"

namespace inkwell::cli {

std::string Counted(uint64_t count, std::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

const std::map<std::string, Format>& FormatsByName() {
  static const std::map<std::string, Format> kFormats = {{"table", Format::kTable},
                                                         {"line", Format::kLine},
                                                         {"csv", Format::kCsv},
                                                         {"json", Format::kJson}};
  return kFormats;
}

v1::StatementResult NewReport(std::initializer_list<std::string_view> columns) {
  v1::StatementResult report;
  for (const std::string_view name : columns) report.add_columns()->set_name(name);
  return report;
}

absl::Status Output::Print(RowStream& rows) {
  if (!rows.columns().empty()) {
    ABSL_RETURN_IF_ERROR(
        PrintRows(rows.columns(), [&] { return rows.Next(); }, [&] { return rows.NextPage(); }));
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
                                         : PrintRows(
                                               columns, [&] { return results.NextRow(); },
                                               [&] { return results.NextPage(); }));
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
  const std::string text = Counted(changed, "row") + " changed\n";
  if (format_ != Format::kCsv)
    return WriteStdout((std::exchange(after_table_, false) ? "\n" : "") + text);
  std::cerr << text;
  return absl::OkStatus();
}

absl::Status Output::PrintRows(const Columns& columns, RowSource next, PageSource next_page) {
  if (format_ == Format::kJson) return PrintJsonLines(columns, next);
  if (std::exchange(after_table_, true)) {
    ABSL_RETURN_IF_ERROR(WriteStdout("\n"));
  }
  if (format_ == Format::kCsv) return PrintCsv(columns, next, next_page, verbatim_);
  if (format_ == Format::kLine) return PrintFieldLines(columns, next);
  return IsQueryPlan(columns) ? PrintPlanTree(next) : PrintTable(columns, next);
}

}  // namespace inkwell::cli

// Everything that the command prints on standard output.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include <map>
#include <string>
#include <string_view>

#include "client/cli/printing/destination.h"
#include "client/row_stream.h"
#include "client/sql_session.h"

namespace inkwell::cli {

// "1 row" or "2 rows".
std::string Counted(uint64_t count, std::string_view noun);

// A result with these columns and no rows yet, for Output::Print.
v1::StatementResult NewReport(std::initializer_list<std::string_view> columns);

// Gives one row after another, then null.
using RowSource = absl::FunctionRef<const v1::Row*()>;
// Gives the next rows as a whole page, or null if they do not come as one.
using PageSource = absl::FunctionRef<const PackedReader*()>;

enum class Format { kTable, kLine, kCsv, kJson };
const std::map<std::string, Format>& FormatsByName();

class Output {
 public:
  Output(Format format, bool verbatim) : format_(format), verbatim_(verbatim) {}

  Format format() const { return format_; }
  bool is_for_people() const { return format_ == Format::kTable || format_ == Format::kLine; }
  bool verbatim() const { return verbatim_; }

  // Prints the rows as they come, in constant memory.
  absl::Status Print(RowStream& rows);

  // The same for each result.
  absl::Status Print(SqlResults& results);

  // Prints the rows, or what changed if the statement returns none.
  absl::Status Print(const v1::StatementResult& result);

  absl::Status PrintRows(
      const Columns& columns, RowSource next, PageSource next_page = [] { return nullptr; });

 private:
  Format format_;
  bool verbatim_;
  bool after_table_ = false;
};

}  // namespace inkwell::cli

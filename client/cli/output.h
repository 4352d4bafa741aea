// Everything that the command prints on standard output.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include <string_view>

#include "client/row_stream.h"
#include "client/sql_session.h"

namespace inkwell::cli {

absl::Status WriteStdout(std::string_view text);
absl::Status FlushStdout();

// A result with these columns and no rows yet, for Output::Print.
v1::StatementResult NewReport(std::initializer_list<std::string_view> columns);

// Gives one row after another, then null.
using RowSource = absl::FunctionRef<const v1::Row*()>;

enum class Format { kTable, kJson };

class Output {
 public:
  explicit Output(Format format) : format_(format) {}

  Format format() const { return format_; }

  // Prints the rows as they come, in constant memory.
  absl::Status Print(RowStream& rows);

  // The same for each result.
  absl::Status Print(SqlResults& results);

  // Prints the rows, or what changed if the statement returns none.
  absl::Status Print(const v1::StatementResult& result);

  absl::Status PrintRows(const Columns& columns, RowSource next);

 private:
  Format format_;
  bool after_table_ = false;
};

}  // namespace inkwell::cli

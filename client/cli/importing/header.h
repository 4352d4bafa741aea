#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <string>
#include <vector>

#include "client/cli/importing/csv_reader.h"
#include "client/cli/importing/options.h"
#include "client/cli/importing/target.h"

namespace inkwell::cli {

// How a CSV file is laid out.
struct CsvHeader {
  // `start` is the start of the file, and `columns` are those of the table, if it exists.
  static absl::StatusOr<CsvHeader> Find(std::string_view start,
                                        std::span<const TargetColumn> columns,
                                        const ImportOptions& options);

  CsvReader::Dialect dialect;
  std::vector<std::string> names;  // Trimmed. Some may be empty.
  int64_t line = 0;                // Rows start after this one.
  int64_t title_lines = 0;  // Those above it that are not blank, and were not asked to be skipped.
};

}  // namespace inkwell::cli

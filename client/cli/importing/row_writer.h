#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/bulk/batch_sender.h"
#include "client/cli/importing/target.h"

namespace inkwell::cli {

// Inserts records into a table in batches. A failure names the line, the column and the value.
class RowWriter {
 public:
  // There is a converter for each column. Generated ones are left out.
  RowWriter(BatchSender& sender, const ImportOptions& options, std::vector<TargetColumn> columns,
            std::vector<Converter> converters);

  // Call it first, and whenever the names may have changed.
  absl::Status UseNames(std::span<const std::string_view> names);
  absl::Status Add(const Record& record);
  // Waits until all rows are in the table.
  absl::Status Flush();

 private:
  static constexpr int kAbsent = -1;

  absl::Status MatchNames(std::vector<int>& field_of_column);
  absl::Status Send();

  BatchSender& sender_;
  const ImportOptions& options_;
  const std::vector<TargetColumn> columns_;
  std::vector<Converter> converters_;
  std::optional<std::vector<std::string>> names_;
  std::vector<int> field_of_column_;
  std::vector<size_t> unnamed_fields_;
  std::vector<size_t> inserted_;  // The columns of the statement.
  std::vector<int64_t> lines_;    // Of the rows that have not been sent.
};

// Whether --ignore names it.
bool IsIgnored(std::string_view name, const ImportOptions& options);

}  // namespace inkwell::cli

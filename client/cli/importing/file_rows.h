#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "client/cli/importing/header.h"

namespace inkwell::cli {

// The rows of a file in any of the formats, each with a name for every field.
class FileRows {
 public:
  static absl::StatusOr<FileRows> Of(TextInput& input, std::span<const TargetColumn> columns,
                                     const ImportOptions& options);

  // The whole lines at the start of the input, which stay unread.
  static absl::StatusOr<std::string> StartOf(TextInput& input);

  // Reads from the start of `input`, which holds the same text or a first part of it.
  void Start(TextInput& input);

  // The next row that is not empty. Null at the end.
  absl::StatusOr<const Record*> Next();

  // Nothing for JSON Lines, where each row may have other names.
  const std::optional<CsvHeader>& header() const { return header_; }

 private:
  absl::StatusOr<bool> IsRow();

  std::optional<CsvHeader> header_;
  std::string totals_;
  std::unique_ptr<RecordReader> reader_;
  Record record_;
};

}  // namespace inkwell::cli

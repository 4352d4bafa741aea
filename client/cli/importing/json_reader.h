#pragma once

#include <deque>
#include <string>

#include "client/cli/importing/record.h"
#include "client/cli/text/text_input.h"

namespace inkwell::cli {

// Reads an object from each line that is not blank. A number keeps its digits, and an array or an
// object in it becomes JSON text, unless it is one of the tagged values that --format json prints.
class JsonLinesReader final : public RecordReader {
 public:
  explicit JsonLinesReader(TextInput& input) : input_(input) {}

  absl::StatusOr<bool> Next(Record& record) override;

 private:
  TextInput& input_;
  std::deque<std::string> texts_;
  int64_t line_ = 0;
};

}  // namespace inkwell::cli

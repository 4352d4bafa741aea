#pragma once

#include <array>
#include <deque>
#include <string>

#include "client/cli/importing/record.h"
#include "client/cli/text/text_input.h"

namespace inkwell::cli {

// Splits text into records by RFC 4180, with any of the three line ends. A quote inside a bare
// field is an ordinary character. An empty line is a record of one empty field.
class CsvReader final : public RecordReader {
 public:
  struct Dialect {
    char delimiter = ',';
    // Blanks around a bare field are part of it, and a line break in quotes stays as it is.
    bool verbatim = false;
  };

  CsvReader(TextInput& input, Dialect dialect);

  absl::StatusOr<bool> Next(Record& record) override;

 private:
  // Gives the size of the record with its line end, or 0 if more text is needed to tell.
  absl::StatusOr<size_t> Split(std::string_view text, Record& record);
  absl::StatusOr<size_t> TakeQuoted(std::string_view text, size_t start, Record& record);
  void UnifyLineBreaks(Record& record);

  TextInput& input_;
  const Dialect dialect_;
  std::array<bool, 256> ends_field_{};
  std::deque<std::string> rewritten_;
  std::string line_end_ = "\n";  // That of the first record.
  int64_t line_ = 1;
  int breaks_in_quotes_ = 0;
};

}  // namespace inkwell::cli

#pragma once

#include <absl/functional/function_ref.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/cli/text/text_input.h"
#include "storage/sqlite/script.h"

namespace inkwell::cli {

// Turns lines, as they come, into SQL statements and dot commands.
class ScriptReader {
 public:
  struct Item {
    std::string text;
    int line;  // From 1.
  };

  // What this line, given without its end, completes.
  std::vector<Item> Add(std::string_view line);

  // Removes the statement that has been begun, if any.
  std::optional<Item> TakeUnfinished();
  bool has_unfinished() const;

 private:
  bool ScanForEnd();

  std::string pending_;
  size_t scanned_ = 0;  // Of pending_, in which no statement ends.
  storage::StatementEnd end_;
  int pending_line_ = 1;  // Where pending_ starts.
  int lines_ = 0;
};

// Gives each item of a whole script to `run`, up to its first failure, which gains the line.
absl::Status ReadScript(TextInput& input,
                        absl::FunctionRef<absl::Status(const ScriptReader::Item&)> run);

}  // namespace inkwell::cli

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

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
  std::string pending_;
  int pending_line_ = 1;  // Where pending_ starts.
  int lines_ = 0;
};

}  // namespace inkwell::cli

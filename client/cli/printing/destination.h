// Where the command's results go: standard output, or in the shell a file or a pager.
#pragma once

#include <absl/status/status.h>

#include <optional>
#include <string>
#include <string_view>

namespace inkwell::cli {

absl::Status WriteStdout(std::string_view text);
// The same for text that may hold anything: on a terminal, all but line ends is made printable.
absl::Status WriteLines(std::string_view text);
absl::Status FlushStdout();

// From now on to this file, or with an empty path to standard output again.
absl::Status RedirectStdout(const std::string& path);

struct ScreenSize {
  size_t lines = 0;
  size_t columns = 0;
};
// Nothing unless results go to a terminal that knows its size.
std::optional<ScreenSize> SizeOfScreen();

// While it lives, what is written goes through $PAGER if it is more than a screenful.
class Paging {
 public:
  Paging();
  Paging(const Paging&) = delete;
  ~Paging();

  // Whether a write has failed because the user left the pager.
  bool was_quit() const;
};

}  // namespace inkwell::cli

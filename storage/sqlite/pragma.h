#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace inkwell::storage {

// A PRAGMA statement, read without SQLite, which would act on it while compiling it.
struct Pragma {
  std::string name;                  // In lower case.
  std::optional<std::string> value;  // Without its quotes.

  // Nothing unless `sql` is one PRAGMA statement, for the main database and without EXPLAIN.
  static std::optional<Pragma> Parse(std::string_view sql);

  // ON, YES, TRUE or 1 to 255; OFF, NO, FALSE or 0. SQLite guesses at any other value.
  std::optional<bool> AsBoolean() const;
};

}  // namespace inkwell::storage

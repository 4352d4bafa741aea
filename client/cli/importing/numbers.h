// Numbers as people and spreadsheets write them.
#pragma once

#include <string>
#include <string_view>

namespace inkwell::cli {

struct SpelledNumber {
  enum class Is { kNoNumber, kAmbiguous, kNumber };

  // `mark` is the decimal mark, or 0 if it is not known; "1,234" is then ambiguous, and so is
  // "1.234" if `point_may_group`. `text` has no blanks around it.
  static SpelledNumber Read(std::string_view text, char mark, bool point_may_group);

  Is is = Is::kNoNumber;
  std::string plain;    // As JSON would write it.
  char shown_mark = 0;  // The decimal mark, if the text leaves no doubt of it.
  char grouped_by = 0;  // A blank stands for each kind of blank.
  bool has_fraction = false;
  bool has_exponent = false;
  bool looks_like_code = false;  // It has a leading zero or a plus, as 007 and +44 do.
};

}  // namespace inkwell::cli

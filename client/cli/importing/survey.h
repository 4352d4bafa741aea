#pragma once

#include "client/cli/importing/converter.h"

namespace inkwell::cli {

// What the fields of one column show of their type and their decimal mark.
class ColumnSurvey {
 public:
  void Note(const Field& field, const Spelling& spelling);

  // 0 unless just one has been seen.
  char decimal_mark() const;
  // For a new column. A few stray words among decimals or dates do not make it text, so that they
  // are refused and not overlooked.
  ValueType type() const;

 private:
  enum Seen : unsigned {
    kSeenText = 1,
    kSeenInteger = 2,
    kSeenFraction = 4,
    kSeenReal = 8,
    kSeenDate = 16,
    kSeenClock = 32,
    kSeenBlob = 64,
    kSeenBoolean = 128,
    kSeenString = 256,  // A number that the file has marked as text.
    kSeenPoint = 512,
    kSeenComma = 1024,
    kSeenCode = 2048,  // Digits that must stay as they are.
  };

  static unsigned SeenIn(const Field& field, const Spelling& spelling);

  unsigned seen_ = 0;
  int64_t lead_of_text_ = 0;  // How many more values are text than are not.
};

}  // namespace inkwell::cli

#pragma once

#include "client/cli/printing/output.h"

namespace inkwell::cli {

// Prints a header and the rows. NULL is an empty field, and text is in quotes wherever it could
// pass for anything else. Unless `verbatim`, text that a spreadsheet would run gains an apostrophe.
absl::Status PrintCsv(const Columns& columns, RowSource next, bool verbatim);

}  // namespace inkwell::cli

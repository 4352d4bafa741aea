#pragma once

#include "client/cli/printing/output.h"

namespace inkwell::cli {

// Prints a header and the rows. NULL is an empty field, and text is in quotes wherever it could
// pass for anything else. Unless `verbatim`, text that a spreadsheet would run gains an apostrophe.
// `next_page` is asked first, and `next` whenever that has none.
absl::Status PrintCsv(const Columns& columns, RowSource next, PageSource next_page, bool verbatim);

}  // namespace inkwell::cli

#pragma once

#include "client/cli/printing/output.h"

namespace inkwell::cli {

// Prints aligned columns, as wide as the first rows need. A wider cell overflows and is never cut.
// Rows that are wider than the screen are printed as by PrintFieldLines.
absl::Status PrintTable(const Columns& columns, RowSource next);

// Prints each field on a line of its own, after its column's name.
absl::Status PrintFieldLines(const Columns& columns, RowSource next);

// In cells of a terminal.
size_t DisplayWidth(const std::string& text);

}  // namespace inkwell::cli

#pragma once

#include "client/cli/output.h"

namespace inkwell::cli {

// Prints aligned columns, as wide as the first rows need. A wider cell overflows and is never cut.
absl::Status PrintTable(const Columns& columns, RowSource next);

}  // namespace inkwell::cli

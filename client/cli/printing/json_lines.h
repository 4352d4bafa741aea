#pragma once

#include "client/cli/printing/output.h"

namespace inkwell::cli {

// Prints one JSON object for each row, in the forms that docs/reference/command.md lists.
absl::Status PrintJsonLines(const Columns& columns, RowSource next);

}  // namespace inkwell::cli

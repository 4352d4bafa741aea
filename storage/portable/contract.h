#pragma once

#include <absl/status/status.h>

#include "storage/portable/json_tree.h"
#include "storage/portable/json_writer.h"

namespace inkwell::storage {

// Checks a portable value's contract and writes it, with defaults for the members it leaves out.
absl::Status WriteContract(JsonValue contract, JsonWriter& out);

}  // namespace inkwell::storage

// Between the API's values and SQLite's. The only place that knows the encodings.
#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "inkwell/v1/value.pb.h"
#include "storage/sqlite/cell.h"

namespace inkwell::storage {

// What to store for `value`. The cell points into `value`, or into `scratch` if that is left
// non-empty. A failure does not say where the value was: the caller adds that.
absl::StatusOr<Cell> Encode(const v1::Value& value, std::string& scratch);

// Sets `value` to the cell's own storage class.
void Decode(const Cell& cell, v1::Value& value);

}  // namespace inkwell::storage

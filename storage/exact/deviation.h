#pragma once

#include "storage/exact/sql_values.h"

namespace inkwell::storage {

// The standard deviation of a sample, as a REAL.
extern const WindowFunction kStandardDeviation;

}  // namespace inkwell::storage

// Rewrites SQL so that values which have no column to say so are compared as exact ones are. Each
// gets the affinity and the collation of an exact column.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace inkwell::storage {

// For the results of the exact functions.
std::string WithResultsByValue(std::string_view sql);

// For the parameters with these indexes, which count from 0. `names` are those of all.
std::string WithParametersAsDecimals(std::string_view sql, std::span<const std::string> names,
                                     std::span<const int> indexes);

// The name that a result column would have had without either.
std::string AsWritten(std::string_view column_name);

}  // namespace inkwell::storage

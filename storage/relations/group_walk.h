#pragma once

#include <absl/status/statusor.h>

#include <span>

#include "storage/relations/compilation.h"

namespace inkwell::storage::relations {

// Takes the first row of each group with a few seeks for each group, not a visit to each row. That
// needs an index on the keys and then the first sort key. False, with `scope` as it was, otherwise.
absl::StatusOr<bool> TryGroupWalk(Compilation& compilation, std::span<const Term> keys,
                                  std::span<const OrderKey> order, Scope& scope);

}  // namespace inkwell::storage::relations

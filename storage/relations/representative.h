#pragma once

#include <absl/status/status.h>

#include <vector>

#include "storage/relations/compilation.h"

namespace inkwell::storage::relations {

// Leaves in `scope` the first row under `order` of each group, by the cheapest SQL that the schema
// allows. Ties must have been excluded.
absl::Status KeepFirstOfGroups(Compilation& compilation, std::vector<Term> keys,
                               std::vector<OrderKey> order, Scope& scope);

}  // namespace inkwell::storage::relations

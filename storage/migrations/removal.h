#pragma once

#include <vector>

#include "storage/migrations/history.h"
#include "storage/schema/removal.h"

namespace inkwell::storage {

// What the migrations after the first `skipped` remove, in order.
std::vector<Removal> RemovalsIn(const Migrations& plan, int skipped = 0);

}  // namespace inkwell::storage

// The bound on the memory of running statements, for the whole process.
//
// Large blocks always count. Small ones count only once a thread has gained more of them than an
// allowance, so that a greedy statement can fail neither a modest one nor a commit. SQLite's own
// accounting would make no such difference, and would take a lock for each block.
#pragma once

#include "storage/settings.h"

namespace inkwell::storage {

// Once, before SQLite is initialised.
void LimitSqlMemory(const Settings& settings);

// This thread starts on new work: the small blocks that it has kept are caches.
void RenewSqlAllowance(bool writer);

}  // namespace inkwell::storage

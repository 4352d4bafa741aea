#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "tests/bench/plan.h"

namespace inkwell::bench {

// Starts both servers, and runs a driver's own benchmark on them. `program` is split at blanks. It
// is given Inkwell's address, the directory of PostgreSQL's socket, "slow" or "fast" for the disk,
// the runs and their seconds. Gives what it printed.
absl::StatusOr<std::string> MeasureDriver(const Plan& plan, Setting setting,
                                          const std::string& program);

}  // namespace inkwell::bench

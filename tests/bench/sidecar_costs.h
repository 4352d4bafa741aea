// What a daemon takes from the service beside it: memory for large replies, and CPU at a modest
// rate.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <vector>

#include "tests/bench/plan.h"

namespace inkwell::bench {

struct Cost {
  std::string name;
  double value = 0;
  std::string unit;
  std::optional<double> most;  // The target.
};

absl::StatusOr<std::vector<Cost>> MeasureSidecarCosts(const Plan& plan);

}  // namespace inkwell::bench

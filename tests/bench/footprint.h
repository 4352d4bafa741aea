// What a daemon costs before it has any work: the time to start, and memory.
#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <string>

#include "tests/bench/plan.h"

namespace inkwell::bench {

struct Footprint {
  static constexpr double kStartLimitMs = 200;
  static constexpr int64_t kIdleLimitBytes = 40 << 20;

  bool met() const { return start_ms < kStartLimitMs && idle_resident_bytes <= kIdleLimitBytes; }

  std::string name;
  int64_t rows = 0;  // Of 100 bytes each.

  int64_t database_bytes = 0;
  double start_ms = 0;  // From the launch to the first reply, after a clean stop.
  int64_t idle_resident_bytes = 0;
};

// Fills in the medians of five starts.
absl::Status MeasureFootprint(const Plan& plan, Footprint& footprint);

}  // namespace inkwell::bench

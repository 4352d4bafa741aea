// Runs one benchmark on both servers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tests/bench/workload.h"

namespace inkwell::bench {

struct Plan {
  std::string daemon;
  int runs = 5;
  double seconds = 2;
};

struct Series {
  std::string form;
  std::vector<Sample> samples;

  double Median(double Sample::* field) const;
  double Spread() const;  // Of the rates: from the lowest to the highest, over the median.
};

struct Measurement {
  Series inkwell;
  Series postgres;
  std::optional<Series> baseline;
  int64_t peak_resident_bytes = 0;  // Of the daemon, from its start.
};

// Starts a daemon with default flags, empties PostgreSQL, and runs the two in turns.
absl::StatusOr<Measurement> Measure(Workload& workload, const Plan& plan,
                                    const PostgresServer& server);

}  // namespace inkwell::bench

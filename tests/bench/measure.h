// Runs one benchmark on both servers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tests/bench/workload.h"

namespace inkwell::bench {

double MedianOf(std::vector<double> values);

struct Series {
  std::string form;
  std::vector<Sample> samples;

  double Median(double Sample::* field) const;
  double Spread() const;  // Of the rates: from the lowest to the highest, over the median.
};

struct Measurement {
  Series inkwell;
  std::optional<Series> postgres;
  std::optional<Series> baseline;
  std::optional<Series> sqlite;
  std::optional<Series> empty;
  int64_t peak_resident_bytes = 0;  // Of the daemon, from its start.
};

// Starts a daemon, empties PostgreSQL, and runs the two in turns. `server` is null to leave it out,
// and else must have the benchmark's setting.
absl::StatusOr<Measurement> Measure(const Benchmark& benchmark, const Plan& plan,
                                    const PostgresServer* server);

}  // namespace inkwell::bench

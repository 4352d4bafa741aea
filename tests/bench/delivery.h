// How long after a commit's reply its envelope reaches the subscribers.
#pragma once

#include <optional>

#include "tests/bench/measure.h"

namespace inkwell::bench {

struct Delivery {
  int subscribers = 1;
  std::optional<double> target;  // The bound on the delay's p99, in median round trips.

  // Of every envelope at every subscriber. One that arrives before the reply counts as 0.
  Series delay{.form = "delay"};
  Series round_trip{.form = "empty round trip"};
  int64_t peak_resident_bytes = 0;
};

// Starts a daemon with default flags, and fills in both series. Each commit waits until the one
// before it has reached every subscriber.
absl::Status MeasureDelivery(const Plan& plan, Delivery& delivery);

}  // namespace inkwell::bench

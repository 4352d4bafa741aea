#pragma once

#include <string>

#include "tests/bench/delivery.h"
#include "tests/bench/footprint.h"
#include "tests/bench/measure.h"
#include "tests/bench/sidecar_costs.h"
#include "tests/bench/sweeps/sweep.h"

namespace inkwell::bench {

// A few lines for people, or one line of JSON.
std::string TextReport(const Benchmark& benchmark, const Measurement& measurement);
std::string JsonReport(const Benchmark& benchmark, const Measurement& measurement);
std::string DeliveryTextReport(const Delivery& delivery);
std::string DeliveryJsonReport(const Delivery& delivery);
std::string FootprintTextReport(const Footprint& footprint);
std::string FootprintJsonReport(const Footprint& footprint);
std::string CostTextReport(const Cost& cost);
std::string CostJsonReport(const Cost& cost);
std::string PointTextReport(const SweepPoint& point);
std::string PointJsonReport(const SweepPoint& point);

}  // namespace inkwell::bench

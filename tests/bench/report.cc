#include "tests/bench/report.h"

#include <absl/strings/str_format.h>

#include <nlohmann/json.hpp>

namespace inkwell::bench {
namespace {

double Ratio(const Measurement& measurement, const Series& other) {
  return measurement.inkwell.Median(&Sample::rate) / other.Median(&Sample::rate);
}

bool MeetsTarget(const Benchmark& benchmark, const Measurement& measurement) {
  return Ratio(measurement, measurement.baseline.value_or(measurement.postgres)) >=
         benchmark.target;
}

std::string SeriesLine(std::string_view name, const Series& series) {
  return absl::StrFormat("    %-10s %9.0f/s  spread %3.0f%%  p50 %7.0f us  p99 %7.0f us  %s\n",
                         name, series.Median(&Sample::rate), 100 * series.Spread(),
                         series.Median(&Sample::p50_us), series.Median(&Sample::p99_us),
                         series.form);
}

nlohmann::ordered_json SeriesJson(const Series& series) {
  return {{"form", series.form},
          {"rate", series.Median(&Sample::rate)},
          {"spread", series.Spread()},
          {"p50_us", series.Median(&Sample::p50_us)},
          {"p99_us", series.Median(&Sample::p99_us)}};
}

// The p99 of the delay, in median round trips.
double RoundTrips(const Delivery& delivery) {
  return delivery.delay.Median(&Sample::p99_us) / delivery.round_trip.Median(&Sample::p50_us);
}

std::string DeliveryName(const Delivery& delivery) {
  return absl::StrCat("delay from reply to delivery, ", delivery.subscribers,
                      delivery.subscribers == 1 ? " subscriber" : " subscribers");
}

}  // namespace

std::string TextReport(const Benchmark& benchmark, const Measurement& measurement) {
  std::string text = absl::StrFormat("%2d  %s\n%s%s", benchmark.number, benchmark.name,
                                     SeriesLine("Inkwell", measurement.inkwell),
                                     SeriesLine("PostgreSQL", measurement.postgres));
  std::string ratios =
      absl::StrFormat("ratio %.2f to PostgreSQL", Ratio(measurement, measurement.postgres));
  if (const auto& baseline = measurement.baseline) {
    text += SeriesLine("baseline", *baseline);
    absl::StrAppendFormat(&ratios, ", %.2f to the baseline", Ratio(measurement, *baseline));
  }
  absl::StrAppendFormat(&text, "    %s (target %g: %s); daemon's peak RSS %d MiB\n", ratios,
                        benchmark.target, MeetsTarget(benchmark, measurement) ? "met" : "missed",
                        measurement.peak_resident_bytes >> 20);
  return text;
}

std::string JsonReport(const Benchmark& benchmark, const Measurement& measurement) {
  nlohmann::ordered_json json = {{"workload", benchmark.number},
                                 {"name", benchmark.name},
                                 {"inkwell", SeriesJson(measurement.inkwell)},
                                 {"postgres", SeriesJson(measurement.postgres)},
                                 {"ratio", Ratio(measurement, measurement.postgres)},
                                 {"target", benchmark.target},
                                 {"met", MeetsTarget(benchmark, measurement)},
                                 {"peak_resident_bytes", measurement.peak_resident_bytes}};
  if (const auto& baseline = measurement.baseline) {
    json["baseline"] = SeriesJson(*baseline);
    json["baseline_ratio"] = Ratio(measurement, *baseline);
  }
  return json.dump();
}

std::string DeliveryTextReport(const Delivery& delivery) {
  std::string text = absl::StrFormat("%2d  %s\n", kOutboxWorkload, DeliveryName(delivery));
  for (const Series* series : {&delivery.delay, &delivery.round_trip}) {
    absl::StrAppendFormat(&text, "    %-16s  p50 %7.0f us  p99 %7.0f us\n", series->form,
                          series->Median(&Sample::p50_us), series->Median(&Sample::p99_us));
  }
  absl::StrAppendFormat(&text, "    p99 is %.1f median round trips", RoundTrips(delivery));
  if (delivery.target) {
    absl::StrAppendFormat(&text, " (target under %g: %s)", *delivery.target,
                          RoundTrips(delivery) < *delivery.target ? "met" : "missed");
  }
  return text + '\n';
}

std::string DeliveryJsonReport(const Delivery& delivery) {
  nlohmann::ordered_json json = {{"workload", kOutboxWorkload},
                                 {"name", DeliveryName(delivery)},
                                 {"delay", SeriesJson(delivery.delay)},
                                 {"round_trip", SeriesJson(delivery.round_trip)},
                                 {"p99_round_trips", RoundTrips(delivery)}};
  if (delivery.target) {
    json["target"] = *delivery.target;
    json["met"] = RoundTrips(delivery) < *delivery.target;
  }
  return json.dump();
}

}  // namespace inkwell::bench

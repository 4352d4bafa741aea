#include "tests/bench/report.h"

#include <absl/strings/str_format.h>

#include <nlohmann/json.hpp>

namespace inkwell::bench {
namespace {

double Ratio(const Measurement& measurement, const Series& other) {
  return measurement.inkwell.Median(&Sample::rate) / other.Median(&Sample::rate);
}

// Nothing without a target, or without what it is a ratio to.
std::optional<bool> MeetsTarget(const Benchmark& benchmark, const Measurement& measurement) {
  const auto& other = measurement.baseline ? measurement.baseline : measurement.postgres;
  if (!benchmark.target || !other) return std::nullopt;
  return Ratio(measurement, *other) >= *benchmark.target;
}

const char* Verdict(bool met) { return met ? "met" : "missed"; }

// What Inkwell is compared with.
struct Peer {
  std::optional<Series> Measurement::* series;
  const char* name;
  const char* key;
  const char* ratio_key;
};
constexpr Peer kPeers[] = {{&Measurement::postgres, "PostgreSQL", "postgres", "ratio"},
                           {&Measurement::baseline, "baseline", "baseline", "baseline_ratio"},
                           {&Measurement::sqlite, "SQLite", "sqlite", "sqlite_ratio"},
                           {&Measurement::empty, "empty calls", "empty", "empty_ratio"}};

std::string SeriesLine(std::string_view name, const Series& series) {
  return absl::StrFormat("    %-10s %11.1f/s  spread %3.0f%%  p50 %8.1f us  p99 %8.1f us  %s\n",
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
  std::string text = absl::StrFormat("%2d  %s\n%s", benchmark.number, benchmark.name,
                                     SeriesLine("Inkwell", measurement.inkwell));
  std::string summary;
  for (const Peer& peer : kPeers) {
    if (const auto& series = measurement.*peer.series) {
      text += SeriesLine(peer.name, *series);
      absl::StrAppendFormat(&summary, "%.2f x %s; ", Ratio(measurement, *series), peer.name);
    }
  }
  if (const auto met = MeetsTarget(benchmark, measurement)) {
    absl::StrAppendFormat(&summary, "target %.3g %s; ", *benchmark.target, Verdict(*met));
  }
  absl::StrAppendFormat(&text, "    %sdaemon: peak RSS %d MiB, CPU %.2f us each\n", summary,
                        measurement.peak_resident_bytes >> 20,
                        measurement.inkwell.Median(&Sample::cpu_us));
  return text;
}

std::string JsonReport(const Benchmark& benchmark, const Measurement& measurement) {
  nlohmann::ordered_json json = {{"workload", benchmark.number},
                                 {"name", benchmark.name},
                                 {"inkwell", SeriesJson(measurement.inkwell)},
                                 {"cpu_us", measurement.inkwell.Median(&Sample::cpu_us)},
                                 {"peak_resident_bytes", measurement.peak_resident_bytes}};
  for (const Peer& peer : kPeers) {
    if (const auto& series = measurement.*peer.series) {
      json[peer.key] = SeriesJson(*series);
      json[peer.ratio_key] = Ratio(measurement, *series);
    }
  }
  if (benchmark.target) json["target"] = *benchmark.target;
  if (const auto met = MeetsTarget(benchmark, measurement)) json["met"] = *met;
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
                          Verdict(RoundTrips(delivery) < *delivery.target));
  }
  absl::StrAppendFormat(&text, "; daemon: peak RSS %d MiB\n", delivery.peak_resident_bytes >> 20);
  return text;
}

std::string DeliveryJsonReport(const Delivery& delivery) {
  nlohmann::ordered_json json = {{"workload", kOutboxWorkload},
                                 {"name", DeliveryName(delivery)},
                                 {"delay", SeriesJson(delivery.delay)},
                                 {"round_trip", SeriesJson(delivery.round_trip)},
                                 {"p99_round_trips", RoundTrips(delivery)},
                                 {"peak_resident_bytes", delivery.peak_resident_bytes}};
  if (delivery.target) {
    json["target"] = *delivery.target;
    json["met"] = RoundTrips(delivery) < *delivery.target;
  }
  return json.dump();
}

std::string FootprintTextReport(const Footprint& footprint) {
  return absl::StrFormat(
      "%2d  start-up and idle memory, %s of %d MiB\n"
      "    first reply after %.1f ms; idle RSS %d MiB; limits of %g ms and %d MiB %s\n",
      kFootprintRows, footprint.name, footprint.database_bytes >> 20, footprint.start_ms,
      footprint.idle_resident_bytes >> 20, Footprint::kStartLimitMs,
      Footprint::kIdleLimitBytes >> 20, Verdict(footprint.met()));
}

std::string FootprintJsonReport(const Footprint& footprint) {
  return nlohmann::ordered_json{{"workload", kFootprintRows},
                                {"name", footprint.name},
                                {"database_bytes", footprint.database_bytes},
                                {"start_ms", footprint.start_ms},
                                {"idle_resident_bytes", footprint.idle_resident_bytes},
                                {"met", footprint.met()}}
      .dump();
}

std::string CostTextReport(const Cost& cost) {
  std::string text =
      absl::StrFormat("%2d  %s: %.1f %s", kSidecarCostRows, cost.name, cost.value, cost.unit);
  if (cost.most) {
    absl::StrAppendFormat(&text, "; at most %.1f: %s", *cost.most,
                          Verdict(cost.value <= *cost.most));
  }
  return text;
}

std::string CostJsonReport(const Cost& cost) {
  nlohmann::ordered_json json = {{"workload", kSidecarCostRows},
                                 {"name", cost.name},
                                 {"cost", cost.value},
                                 {"unit", cost.unit}};
  if (cost.most) json.update({{"most", *cost.most}, {"met", cost.value <= *cost.most}});
  return json.dump();
}

std::string PointTextReport(const SweepPoint& point) {
  const std::string label =
      absl::StrFormat("%-10s %-28s %9d ", point.sweep, point.series, point.at);
  if (!point.sample.ok()) return absl::StrCat(label, " refused: ", point.sample.status().message());
  return absl::StrFormat(
      "%s%13.4f us/%-9s CPU %12.4f  call p50 %9.0f us  p99 %9.0f us  peak %4d MiB", label,
      1e6 / point.sample->rate, point.unit, point.sample->cpu_us, point.sample->p50_us,
      point.sample->p99_us, point.peak_resident_bytes >> 20);
}

std::string PointJsonReport(const SweepPoint& point) {
  nlohmann::ordered_json json = {{"sweep", point.sweep},
                                 {"series", point.series},
                                 {"at", point.at},
                                 {"unit", point.unit},
                                 {"peak_resident_bytes", point.peak_resident_bytes}};
  if (const auto& sample = point.sample; sample.ok()) {
    json.update({{"us", 1e6 / sample->rate},
                 {"cpu_us", sample->cpu_us},
                 {"p50_us", sample->p50_us},
                 {"p99_us", sample->p99_us}});
  } else {
    json["refused"] = std::string(sample.status().message());
  }
  return json.dump();
}

}  // namespace inkwell::bench

#include <CLI/CLI.hpp>
#include <iostream>
#include <set>
#include <span>

#include "tests/bench/drivers.h"
#include "tests/bench/report.h"

namespace inkwell::bench {
namespace {

constexpr char kEverySweep[] = "all";

struct Flags {
  Plan plan;
  std::set<int> only;
  std::string driver;
  std::string sweep;
  bool json = false;

  bool Wants(int number) const { return only.empty() || only.contains(number); }
};

void Print(std::string_view report) { std::cout << report << '\n' << std::flush; }

absl::Status RunDeliveries(const Flags& flags) {
  for (Delivery delivery :
       {Delivery{.subscribers = 1, .target = 10}, Delivery{.subscribers = 100}}) {
    ABSL_RETURN_IF_ERROR(WithContext(MeasureDelivery(flags.plan, delivery), "delivery delay"));
    Print((flags.json ? DeliveryJsonReport : DeliveryTextReport)(delivery));
  }
  return absl::OkStatus();
}

absl::Status RunFootprints(const Flags& flags) {
  for (Footprint footprint :
       {Footprint{.name = "empty database"},
        Footprint{.name = "large database", .rows = int64_t{2'000'000} * flags.plan.scale}}) {
    ABSL_RETURN_IF_ERROR(WithContext(MeasureFootprint(flags.plan, footprint), footprint.name));
    Print((flags.json ? FootprintJsonReport : FootprintTextReport)(footprint));
  }
  return absl::OkStatus();
}

absl::Status RunBenchmarks(const Flags& flags) {
  std::unique_ptr<PostgresServer> postgres;
  std::optional<Setting> setting;
  for (const Benchmark& benchmark : Catalog(flags.plan)) {
    if (!flags.Wants(benchmark.number)) continue;
    if (flags.plan.peers && std::exchange(setting, benchmark.setting) != benchmark.setting) {
      postgres = std::make_unique<PostgresServer>();
      ABSL_RETURN_IF_ERROR(postgres->Start(flags.plan, benchmark.setting));
    }
    const auto measurement = Measure(benchmark, flags.plan, postgres.get());
    ABSL_RETURN_IF_ERROR(WithContext(measurement.status(), benchmark.name));
    Print((flags.json ? JsonReport : TextReport)(benchmark, *measurement));
    if (benchmark.number == kOutboxWorkload) {
      ABSL_RETURN_IF_ERROR(RunDeliveries(flags));
    }
  }
  postgres.reset();
  if (flags.Wants(kFootprintRows)) {
    ABSL_RETURN_IF_ERROR(RunFootprints(flags));
  }
  if (!flags.Wants(kSidecarCostRows)) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const std::vector<Cost> costs, MeasureSidecarCosts(flags.plan));
  for (const Cost& cost : costs) Print((flags.json ? CostJsonReport : CostTextReport)(cost));
  return absl::OkStatus();
}

// With the arguments that RunOnProcesses gives.
absl::Status RunAsCaller(std::span<char*, 5> arguments) {
  const CallerJob job{arguments[0], std::stoi(arguments[1]),
                      std::string_view(arguments[2]) == "postgres", arguments[3]};
  Turns turns(arguments[4]);
  for (const Benchmark& benchmark : Catalog({.scale = job.scale})) {
    if (benchmark.name == job.workload) return benchmark.workload->RunCaller(job, turns);
  }
  return absl::NotFoundError("no such workload");
}

int ExitCodeOf(const absl::Status& status) {
  if (!status.ok()) std::cerr << "bench: " << status.message() << '\n';
  return status.ok() ? 0 : 1;
}

absl::Status RunSweeps(const Flags& flags) {
  for (const auto& [name, run] : kSweeps) {
    if (flags.sweep != kEverySweep && flags.sweep != name) continue;
    ABSL_ASSIGN_OR_RETURN(const auto server, InkwellServer::Start(flags.plan));
    Sweep sweep(name, flags.plan, *server, [&](const SweepPoint& point) {
      Print((flags.json ? PointJsonReport : PointTextReport)(point));
    });
    ABSL_RETURN_IF_ERROR(WithContext(run(sweep), name));
  }
  return absl::OkStatus();
}

absl::Status RunDriver(const Flags& flags) {
  Print("| Workload | Inkwell, a second | PostgreSQL | Ratio |\n| --- | --- | --- | --- |");
  for (const Setting setting : {Setting::kDefault, Setting::kSlowSync}) {
    ABSL_ASSIGN_OR_RETURN(const std::string rows, MeasureDriver(flags.plan, setting, flags.driver));
    std::cout << rows << std::flush;
  }
  return absl::OkStatus();
}

int Main(int argc, char** argv) {
  if (argc == 7 && std::string_view(argv[1]) == "--caller") {
    return ExitCodeOf(RunAsCaller(std::span<char*, 5>(argv + 2, 5)));
  }
  std::set<int> numbers = {kFootprintRows, kSidecarCostRows};
  std::string list = "Workloads:";
  for (const Benchmark& benchmark : Catalog({})) {
    numbers.insert(benchmark.number);
    absl::StrAppend(&list, "\n  ", benchmark.number, ": ", benchmark.name);
  }
  absl::StrAppend(&list, "\n  ", kFootprintRows, ": start-up and idle memory");
  absl::StrAppend(&list, "\n  ", kSidecarCostRows, ": memory for large replies, and CPU");
  std::vector<std::string> sweeps = {kEverySweep};
  for (const auto& [name, run] : kSweeps) sweeps.emplace_back(name);

  Flags flags;
  CLI::App app("Measures Inkwell beside PostgreSQL. Both keep their files under TMPDIR.", "bench");
  app.footer(list);
  app.add_option("--daemon", flags.plan.daemon, "The inkwelld to run")
      ->required()
      ->check(CLI::ExistingFile);
  app.add_option("--command", flags.plan.command, "The inkwell command, for its sweep")
      ->capture_default_str();
  app.add_option("--sync-delay", flags.plan.sync_delay, "The library that slows syncs down")
      ->capture_default_str();
  app.add_option("--postgres", flags.plan.postgres, "The directory that holds PostgreSQL's bin/")
      ->required()
      ->check(CLI::ExistingDirectory);
  app.add_option("--only", flags.only, "Run only these workloads, such as 1,2")
      ->delimiter(',')
      ->check(CLI::IsMember(numbers));
  app.add_option("--runs", flags.plan.runs, "Runs of each server; the median is reported")
      ->capture_default_str()
      ->check(CLI::Range(1, 1000));
  app.add_option("--seconds", flags.plan.seconds, "The length of one run")
      ->capture_default_str()
      ->check(CLI::Range(0.01, 600.0));
  app.add_option("--scale", flags.plan.scale,
                 "Multiplies the data of reads, transfers, bulk rows and sums")
      ->capture_default_str()
      ->check(CLI::Range(1, 100));
  app.add_flag_callback(
      "--no-peer", [&] { flags.plan.peers = false; },
      "Run Inkwell alone, without PostgreSQL or SQLite in process");
  app.add_option("--sweeps", flags.sweep,
                 "Vary one input of Inkwell at a time; a point takes a quarter of --seconds")
      ->expected(0, 1)
      ->default_str(kEverySweep)
      ->check(CLI::IsMember(sweeps))
      ->excludes("--only");
  app.add_option("--driver", flags.driver, "Run a driver's benchmark, as ./dev bench dotnet does");
  app.add_flag("--json", flags.json, "Print one JSON object a line");
  CLI11_PARSE(app, argc, argv);

  if (!flags.driver.empty()) return ExitCodeOf(RunDriver(flags));
  return ExitCodeOf(flags.sweep.empty() ? RunBenchmarks(flags) : RunSweeps(flags));
}

}  // namespace
}  // namespace inkwell::bench

int main(int argc, char** argv) {
  inkwell::PreferDirectIo();
  return inkwell::bench::Main(argc, argv);
}

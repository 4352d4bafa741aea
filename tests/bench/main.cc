#include <CLI/CLI.hpp>
#include <iostream>
#include <set>

#include "tests/bench/report.h"

namespace inkwell::bench {
namespace {

struct Flags {
  Plan plan;
  std::string postgres;
  std::set<int> only;
  bool json = false;
};

absl::Status RunDeliveries(const Flags& flags) {
  for (Delivery delivery :
       {Delivery{.subscribers = 1, .target = 10}, Delivery{.subscribers = 100}}) {
    ABSL_RETURN_IF_ERROR(WithContext(MeasureDelivery(flags.plan, delivery), "delivery delay"));
    std::cout << (flags.json ? DeliveryJsonReport : DeliveryTextReport)(delivery) << '\n'
              << std::flush;
  }
  return absl::OkStatus();
}

absl::Status RunAll(const std::vector<Benchmark>& catalog, const Flags& flags) {
  PostgresServer postgres;
  ABSL_RETURN_IF_ERROR(postgres.Start(flags.postgres));
  for (const Benchmark& benchmark : catalog) {
    if (!flags.only.empty() && !flags.only.contains(benchmark.number)) continue;
    const auto measurement = Measure(*benchmark.workload, flags.plan, postgres);
    ABSL_RETURN_IF_ERROR(WithContext(measurement.status(), benchmark.name));
    std::cout << (flags.json ? JsonReport : TextReport)(benchmark, *measurement) << '\n'
              << std::flush;
    if (benchmark.number == kOutboxWorkload) {
      ABSL_RETURN_IF_ERROR(RunDeliveries(flags));
    }
  }
  return absl::OkStatus();
}

int Main(int argc, char** argv) {
  const std::vector<Benchmark> catalog = Catalog();
  std::set<int> numbers;
  std::string list = "Workloads:";
  for (const Benchmark& benchmark : catalog) {
    numbers.insert(benchmark.number);
    absl::StrAppend(&list, "\n  ", benchmark.number, ": ", benchmark.name);
  }

  Flags flags;
  CLI::App app("Measures Inkwell beside PostgreSQL. Both keep their files under TMPDIR.", "bench");
  app.footer(list);
  app.add_option("--daemon", flags.plan.daemon, "The inkwelld to run")
      ->required()
      ->check(CLI::ExistingFile);
  app.add_option("--postgres", flags.postgres, "The directory that holds PostgreSQL's bin/")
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
  app.add_flag("--json", flags.json, "Print one JSON object a line");
  CLI11_PARSE(app, argc, argv);

  const absl::Status status = RunAll(catalog, flags);
  if (!status.ok()) std::cerr << "bench: " << status.message() << '\n';
  return status.ok() ? 0 : 1;
}

}  // namespace
}  // namespace inkwell::bench

int main(int argc, char** argv) {
  inkwell::PreferDirectIo();
  return inkwell::bench::Main(argc, argv);
}

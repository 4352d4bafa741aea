#include "tests/bench/measure.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "tests/bench/inkwell_server.h"
#include "tests/bench/sync_delay/sync_delay.h"
#include "tests/support/process_usage.h"

namespace inkwell::bench {
namespace {

// Tries every form, then the three best again for longer, so that one noisy trial decides nothing.
absl::StatusOr<Form> Fastest(std::vector<Form> forms, Seconds run_time) {
  for (const auto& [keep, time] : {std::pair(3UZ, run_time / 5), std::pair(1UZ, run_time / 2)}) {
    if (forms.size() <= keep) continue;
    std::multimap<double, Form, std::greater<>> by_rate;
    for (Form& form : forms) {
      ABSL_ASSIGN_OR_RETURN(const Sample sample, form.run(time));
      by_rate.emplace(sample.rate, std::move(form));
    }
    forms.assign_range(by_rate | std::views::values | std::views::take(keep));
  }
  return forms.front();
}

// With the delay in place, not even the fastest of many commits can beat it.
absl::Status ExpectSlowSync(Database& database) {
  ABSL_RETURN_IF_ERROR(database.CreateTable("probe", "note TEXT"));
  for (int id = 0; id < 100; ++id) {
    const Clock::time_point start = Clock::now();
    ABSL_RETURN_IF_ERROR(database.Run(absl::StrCat("INSERT INTO probe VALUES (", id, ", '')")));
    if (Clock::now() - start < kSyncDelay)
      return absl::InternalError("a commit escaped the sync delay");
  }
  return absl::OkStatus();
}

absl::Status SetUp(const Benchmark& benchmark, Database& database) {
  if (benchmark.setting == Setting::kSlowSync) {
    ABSL_RETURN_IF_ERROR(ExpectSlowSync(database));
  }
  ABSL_RETURN_IF_ERROR(benchmark.workload->Load(database));
  return database.Settle();
}

// It is only a limit to compare with, so it gets a few short runs.
absl::StatusOr<Series> MeasureSqlite(const Benchmark& benchmark, const Plan& plan) {
  SqliteDatabase sqlite;
  ABSL_RETURN_IF_ERROR(sqlite.Open());
  ABSL_RETURN_IF_ERROR(SetUp(benchmark, sqlite));
  Series series{.form = "in process"};
  for (int run = 0; run < std::min(plan.runs, 3); ++run) {
    ABSL_ASSIGN_OR_RETURN(series.samples.emplace_back(),
                          benchmark.workload->RunSqlite(sqlite, Seconds(plan.seconds / 2)));
  }
  return series;
}

}  // namespace

double MedianOf(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double Series::Median(double Sample::* field) const {
  return MedianOf(samples | std::views::transform(field) | std::ranges::to<std::vector>());
}

double Series::Spread() const {
  const auto [lowest, highest] = std::ranges::minmax(samples, {}, &Sample::rate);
  return (highest.rate - lowest.rate) / Median(&Sample::rate);
}

absl::StatusOr<Measurement> Measure(const Benchmark& benchmark, const Plan& plan,
                                    const PostgresServer* server) {
  Workload& workload = *benchmark.workload;
  ABSL_ASSIGN_OR_RETURN(const auto served, InkwellServer::Start(plan, benchmark.setting));
  InkwellDatabase& inkwell = served->database();
  ABSL_RETURN_IF_ERROR(SetUp(benchmark, inkwell));

  const Seconds time(plan.seconds);
  Measurement result;
  std::vector<std::pair<Form, Series*>> turns;
  const auto run_inkwell = [&](Seconds length) {
    const CpuMeter meter(served->daemon().process().pid());
    return workload.RunInkwell(inkwell, length);
  };
  turns.emplace_back(
      Form{benchmark.setting == Setting::kTls ? "mutual TLS" : "default flags", run_inkwell},
      &result.inkwell);
  std::optional<PostgresDatabase> postgres;
  if (server != nullptr) {
    ABSL_ASSIGN_OR_RETURN(PgConnection connection, PgConnection::Open(*server));
    postgres.emplace(*server, std::move(connection));
    ABSL_RETURN_IF_ERROR(postgres->Run("DROP SCHEMA public CASCADE; CREATE SCHEMA public"));
    ABSL_RETURN_IF_ERROR(SetUp(benchmark, *postgres));
    ABSL_ASSIGN_OR_RETURN(Form fastest, Fastest(workload.PostgresForms(*postgres), time));
    turns.emplace_back(std::move(fastest), &result.postgres.emplace());
  }
  if (std::vector<Form> forms = workload.BaselineForms(inkwell); !forms.empty()) {
    ABSL_ASSIGN_OR_RETURN(Form baseline, Fastest(std::move(forms), time));
    turns.emplace_back(std::move(baseline), &result.baseline.emplace());
  }
  if (benchmark.empty_calls && plan.peers) {
    const auto run_empty = [&](Seconds length) {
      return benchmark.empty_calls(inkwell, length / 4);
    };
    turns.emplace_back(Form{"empty calls", run_empty}, &result.empty.emplace());
  }

  for (const auto& [form, series] : turns) {
    series->form = form.name;
    ABSL_RETURN_IF_ERROR(form.run(time / 5).status());  // Warms the caches.
  }
  for (int run = 0; run < plan.runs; ++run) {
    for (const auto& [form, series] : turns) {
      ABSL_ASSIGN_OR_RETURN(series->samples.emplace_back(), form.run(time));
    }
  }
  result.peak_resident_bytes = test::PeakResidentBytes(served->daemon());
  if (benchmark.in_process && plan.peers) {
    ABSL_ASSIGN_OR_RETURN(result.sqlite, MeasureSqlite(benchmark, plan));
  }
  return result;
}

}  // namespace inkwell::bench

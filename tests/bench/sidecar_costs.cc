#include "tests/bench/sidecar_costs.h"

#include <thread>

#include "tests/bench/measure.h"
#include "tests/support/process_usage.h"

namespace inkwell::bench {
namespace {

double MebibytesOf(test::Daemon& daemon, std::string_view label) {
  return static_cast<double>(test::ProcField(daemon, "status", label)) / 1024;
}

absl::Status MeasureLargeReplies(const Plan& plan, bool packed, std::vector<Cost>& costs) {
  constexpr int kCallers = 8;
  constexpr int64_t kRows = 65'000;  // About 2.5 MB in either form.
  test::Daemon daemon(plan.daemon);
  ABSL_RETURN_IF_ERROR(daemon.Start());
  InkwellDatabase inkwell({.address = daemon.address()});
  ABSL_RETURN_IF_ERROR(inkwell.CreateTable("reading", "amount BIGINT, label TEXT"));
  ABSL_RETURN_IF_ERROR(inkwell.Fill("reading", kRows, "7 * n, 'twenty-byte-label-00'"));
  v1::Statement select = Sql("SELECT * FROM reading", ExpectRows(kRows));
  select.set_pack_rows(packed);
  const auto read = [&](int, Schedule& schedule, auto& latencies) {
    Client own({.address = daemon.address()});
    return Drain(schedule, latencies, [&](int64_t) { return own.Execute(select).status(); });
  };
  ABSL_RETURN_IF_ERROR(RunOnThreads(kCallers, {.operations = 80}, read).status());
  const std::string name =
      absl::StrCat("eight replies of 2.5 MB at once", packed ? ", packed" : "");
  costs.push_back({name + ": peak memory", MebibytesOf(daemon, "VmHWM:"), "MiB", 128});
  std::this_thread::sleep_for(std::chrono::seconds(10));
  costs.push_back({name + ": memory 10 s later", MebibytesOf(daemon, "VmRSS:"), "MiB", 64});
  return absl::OkStatus();
}

// The share of a core that the daemon takes, at one write each millisecond.
absl::StatusOr<double> MeasurePacedCpu(const Plan& plan, std::vector<std::string> flags) {
  test::Daemon daemon(plan.daemon);
  ABSL_RETURN_IF_ERROR(daemon.Start(std::move(flags)));
  InkwellDatabase inkwell({.address = daemon.address()});
  ABSL_RETURN_IF_ERROR(inkwell.CreateTable("event", "payload TEXT NOT NULL"));
  const CpuMeter meter(daemon.process().pid());
  const Clock::time_point start = Clock::now();
  ABSL_ASSIGN_OR_RETURN(const Sample sample, RunInTurn({Seconds(plan.seconds)}, [&](int64_t id) {
                          std::this_thread::sleep_until(start + std::chrono::milliseconds(id));
                          const v1::Statement insert =
                              Sql("INSERT INTO event VALUES (?1, ?2)", id, std::string(100, 'p'));
                          return inkwell.client().Execute(insert).status();
                        }));
  return sample.cpu_us / 10;
}

}  // namespace

absl::StatusOr<std::vector<Cost>> MeasureSidecarCosts(const Plan& plan) {
  std::vector<Cost> costs;
  for (const bool packed : {true, false}) {
    ABSL_RETURN_IF_ERROR(MeasureLargeReplies(plan, packed, costs));
  }
  std::vector<double> polling, sleeping;
  for (int run = 0; run < plan.runs; ++run) {
    ABSL_ASSIGN_OR_RETURN(polling.emplace_back(), MeasurePacedCpu(plan, {}));
    ABSL_ASSIGN_OR_RETURN(sleeping.emplace_back(), MeasurePacedCpu(plan, {"--busy-poll=0s"}));
  }
  const double without = MedianOf(sleeping);
  costs.push_back({"CPU at 1,000 writes a second, without polling", without, "% of a core"});
  costs.push_back(
      {"CPU at 1,000 writes a second", MedianOf(polling), "% of a core", 1.2 * without});
  return costs;
}

}  // namespace inkwell::bench

#include "tests/bench/sample.h"

#include <absl/log/check.h>
#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <ctime>
#include <thread>

namespace inkwell::bench {
namespace {

thread_local std::optional<clockid_t> watched_clock;

}  // namespace

CpuMeter::CpuMeter(pid_t process) {
  CHECK_EQ(clock_getcpuclockid(process, &watched_clock.emplace()), 0);
}
CpuMeter::~CpuMeter() { watched_clock.reset(); }

Seconds CpuMeter::Read() {
  timespec used{};
  if (watched_clock) clock_gettime(*watched_clock, &used);
  return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

std::optional<int64_t> Schedule::Next(Clock::time_point now) {
  if (now - start_ >= extent_.time && next_ > 0) return std::nullopt;
  const int64_t number = next_++;
  if (number >= extent_.operations) return std::nullopt;
  if (!warm_ && now - start_ >= extent_.time / 5 && !warm_.exchange(true)) {
    counted_from_ = number;
    counted_since_ = now;
  }
  return number;
}

Sample Schedule::Summarise(std::vector<Clock::duration> latencies) const {
  const Seconds elapsed = Clock::now() - counted_since_;
  const std::chrono::duration<double, std::micro> cpu = CpuMeter::Read() - cpu_at_start_;
  const int64_t count = std::ssize(latencies);
  const auto percentile = [&](int percent) {
    const auto nth = latencies.begin() + (count - 1) * percent / 100;
    std::ranges::nth_element(latencies, nth);
    return std::chrono::duration<double, std::micro>(*nth).count();
  };
  return {count, (count - counted_from_) / elapsed.count(), percentile(50), percentile(99),
          cpu.count() / count};
}

absl::Status Drain(Schedule& schedule, std::vector<Clock::duration>& latencies,
                   const std::function<absl::Status(int64_t)>& operation) {
  Clock::time_point start = Clock::now();
  while (const auto number = schedule.Next(start)) {
    ABSL_RETURN_IF_ERROR(operation(*number));
    const Clock::time_point end = Clock::now();
    latencies.push_back(end - start);
    start = end;
  }
  return absl::OkStatus();
}

absl::StatusOr<Sample> RunInTurn(Extent extent,
                                 const std::function<absl::Status(int64_t)>& operation) {
  return RunOnThreads(1, extent, [&](int, Schedule& schedule, auto& latencies) {
    return Drain(schedule, latencies, operation);
  });
}

absl::StatusOr<Sample> RunOnThreads(int threads, Extent extent, const ThreadWork& work) {
  std::vector<absl::Status> statuses(threads);
  std::vector<std::vector<Clock::duration>> latencies(threads);
  Schedule schedule(extent);
  {
    std::vector<std::jthread> workers;
    workers.reserve(threads);
    for (int i = 0; i < threads; ++i) {
      workers.emplace_back([&, i] { statuses[i] = work(i, schedule, latencies[i]); });
    }
  }
  for (const absl::Status& status : statuses) ABSL_RETURN_IF_ERROR(status);
  for (int i = 1; i < threads; ++i) latencies[0].append_range(latencies[i]);
  return schedule.Summarise(std::move(latencies[0]));
}

absl::StatusOr<Sample> InRows(absl::StatusOr<Sample> sample, int64_t rows_per_operation) {
  if (sample.ok()) {
    sample->rate *= rows_per_operation;
    sample->cpu_us /= rows_per_operation;
  }
  return sample;
}

int64_t Scatter(uint64_t seed, int64_t bound) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  uint64_t mixed = (seed + 1) * kGoldenRatio;
  mixed = (mixed ^ (mixed >> 32)) * kGoldenRatio;
  return static_cast<int64_t>(mixed >> 32) % bound;
}

absl::Status ExpectEqual(std::string_view what, int64_t actual, int64_t expected) {
  if (actual == expected) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat(what, " is ", actual, " but should be ", expected));
}

}  // namespace inkwell::bench

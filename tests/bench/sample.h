// What one run measures.
#pragma once

#include <absl/status/statusor.h>
#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

namespace inkwell::bench {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

struct Sample {
  int64_t operations = 0;
  double rate = 0;  // Operations, or rows, a second.
  double p50_us = 0;
  double p99_us = 0;
  double cpu_us = 0;  // For each operation or row, of the process that a CpuMeter watches.
};

// While it lives, the runs that this thread starts measure the CPU time of `process`.
class CpuMeter {
 public:
  explicit CpuMeter(pid_t process);
  ~CpuMeter();
  CpuMeter(const CpuMeter&) = delete;
  CpuMeter& operator=(const CpuMeter&) = delete;

  static Seconds Read();  // 0 without a meter.
};

// When a run ends: after a time, or after a number of operations.
struct Extent {
  Seconds time = std::chrono::hours(1);
  int64_t operations = INT64_MAX;
};

// Hands out the operations of one run, numbered from 0 without gaps. An operation's input follows
// from its number, so both servers get the same work and the result can be checked. Thread-safe.
class Schedule {
 public:
  explicit Schedule(Extent extent) : extent_(extent) {}

  // Nothing once the run is over.
  std::optional<int64_t> Next(Clock::time_point now);

  // Call when every operation has ended, with the latency of each. The rate leaves out the first
  // fifth of a timed run, in which new connections are still cold.
  Sample Summarise(std::vector<Clock::duration> latencies) const;

 private:
  const Extent extent_;
  const Clock::time_point start_ = Clock::now();
  const Seconds cpu_at_start_ = CpuMeter::Read();
  std::atomic<int64_t> next_ = 0;
  std::atomic<bool> warm_ = false;
  int64_t counted_from_ = 0;  // Written once, by whoever sets `warm_`.
  Clock::time_point counted_since_ = start_;
};

// Runs operations one after another on this thread.
absl::StatusOr<Sample> RunInTurn(Extent extent,
                                 const std::function<absl::Status(int64_t)>& operation);

// Runs `work(thread, schedule, latencies)` on each of `threads` threads.
using ThreadWork = std::function<absl::Status(int, Schedule&, std::vector<Clock::duration>&)>;
absl::StatusOr<Sample> RunOnThreads(int threads, Extent extent, const ThreadWork& work);

// As RunInTurn, for one thread of RunOnThreads.
absl::Status Drain(Schedule& schedule, std::vector<Clock::duration>& latencies,
                   const std::function<absl::Status(int64_t)>& operation);

// Counts a sample in rows. Its latencies stay those of whole operations.
absl::StatusOr<Sample> InRows(absl::StatusOr<Sample> sample, int64_t rows_per_operation);

// A number below `bound` that looks random but depends only on `seed`.
int64_t Scatter(uint64_t seed, int64_t bound);

absl::Status ExpectEqual(std::string_view what, int64_t actual, int64_t expected);

}  // namespace inkwell::bench

#include "tests/bench/footprint.h"

#include <unistd.h>

#include <fstream>
#include <thread>

#include "tests/bench/measure.h"
#include "tests/support/daemon.h"

namespace inkwell::bench {
namespace {

absl::StatusOr<int64_t> ResidentBytes(pid_t process) {
  int64_t mapped_pages = 0, resident_pages = 0;
  if (std::ifstream(absl::StrCat("/proc/", process, "/statm")) >> mapped_pages >> resident_pages) {
    return resident_pages * sysconf(_SC_PAGESIZE);
  }
  return absl::InternalError("cannot read the daemon's memory use");
}

absl::Status StoreRecords(const std::string& address, int64_t rows) {
  InkwellDatabase inkwell({.address = address});
  ABSL_RETURN_IF_ERROR(inkwell.CreateTable("record", "payload TEXT NOT NULL"));
  return inkwell.Fill("record", rows, "printf('%100d', n)");
}

}  // namespace

absl::Status MeasureFootprint(const Plan& plan, Footprint& footprint) {
  constexpr int kStarts = 5;
  constexpr std::chrono::milliseconds kRest(200);  // For what the daemon does in the background.
  test::Daemon daemon(plan.daemon);
  ABSL_RETURN_IF_ERROR(daemon.Start());
  ABSL_RETURN_IF_ERROR(StoreRecords(daemon.address(), footprint.rows));

  std::vector<double> times, sizes;
  for (int i = 0; i < kStarts; ++i) {
    ABSL_RETURN_IF_ERROR(ExpectEqual("the daemon's exit code", daemon.Stop(), 0));
    const Clock::time_point launched = Clock::now();
    ABSL_RETURN_IF_ERROR(daemon.Restart());
    InkwellDatabase inkwell({.address = daemon.address()});
    ABSL_RETURN_IF_ERROR(
        inkwell.Expect("SELECT coalesce(max(id) + 1, 0) FROM record", footprint.rows));
    times.push_back(1000 * Seconds(Clock::now() - launched).count());
    std::this_thread::sleep_for(kRest);
    ABSL_ASSIGN_OR_RETURN(sizes.emplace_back(), ResidentBytes(daemon.process().pid()));
  }
  footprint.database_bytes = std::filesystem::file_size(daemon.database());
  footprint.start_ms = MedianOf(std::move(times));
  footprint.idle_resident_bytes = MedianOf(std::move(sizes));
  return absl::OkStatus();
}

}  // namespace inkwell::bench

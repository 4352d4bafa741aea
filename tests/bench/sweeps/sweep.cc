#include "tests/bench/sweeps/sweep.h"
#include "tests/support/process_usage.h"

namespace inkwell::bench {

absl::Status Sweep::Measure(SweepPoint point,
                            const std::function<absl::StatusOr<Sample>(Extent)>& run) {
  const CpuMeter meter(server_.daemon().process().pid());
  point.sweep = name_;
  point.sample = InRows(run({Seconds(plan_.seconds / 4)}), point.units_per_call);
  const absl::Status& status = point.sample.status();
  if (!point.may_be_refused ||
      !(absl::IsResourceExhausted(status) || absl::IsInvalidArgument(status))) {
    ABSL_RETURN_IF_ERROR(WithContext(status, absl::StrCat(point.series, " at ", point.at)));
  }
  point.peak_resident_bytes = test::PeakResidentBytes(server_.daemon());
  report_(point);
  return absl::OkStatus();
}

absl::Status Sweep::Repeat(SweepPoint point, const std::function<absl::Status(int64_t)>& call) {
  return Measure(std::move(point), [&](Extent extent) { return RunInTurn(extent, call); });
}

absl::Status Sweep::Once(SweepPoint point, const std::function<absl::Status()>& call) {
  return Measure(std::move(point), [&](Extent) {
    return RunInTurn({.operations = 1}, [&](int64_t) { return call(); });
  });
}

}  // namespace inkwell::bench

// A sweep varies one input and reports the time for a unit of work at each point, so that a cliff
// shows. To add one, write a function and list it in kSweeps.
#pragma once

#include <functional>
#include <string_view>
#include <utility>

#include "tests/bench/inkwell_server.h"
#include "tests/bench/sample.h"

namespace inkwell::bench {

struct SweepPoint {
  std::string_view series;
  int64_t at;  // The value of the input that varies.
  std::string_view unit = "call";
  int64_t units_per_call = 1;
  bool may_be_refused = false;  // Whether it may lie past one of the daemon's limits.

  std::string_view sweep;
  absl::StatusOr<Sample> sample = Sample();  // In units; or the refusal.
  int64_t peak_resident_bytes = 0;           // Of the daemon, since the sweep began.
};

class Sweep {
 public:
  Sweep(std::string_view name, const Plan& plan, InkwellServer& server,
        std::function<void(const SweepPoint&)> report)
      : name_(name), plan_(plan), server_(server), report_(std::move(report)) {}

  const Plan& plan() const { return plan_; }
  InkwellDatabase& inkwell() { return server_.database(); }
  Client& client() { return inkwell().client(); }

  // `run` is given the length of a point, which a job of a fixed size ignores.
  absl::Status Measure(SweepPoint point, const std::function<absl::StatusOr<Sample>(Extent)>& run);

  // Measures `call` made again and again, or just once.
  absl::Status Repeat(SweepPoint point, const std::function<absl::Status(int64_t)>& call);
  absl::Status Once(SweepPoint point, const std::function<absl::Status()>& call);

 private:
  const std::string_view name_;
  const Plan& plan_;
  InkwellServer& server_;
  const std::function<void(const SweepPoint&)> report_;
};

absl::Status SweepValueSizes(Sweep& sweep);
absl::Status SweepColumns(Sweep& sweep);
absl::Status SweepKeys(Sweep& sweep);
absl::Status SweepCallsInFlight(Sweep& sweep);
absl::Status SweepSqlTexts(Sweep& sweep);
absl::Status SweepMigrations(Sweep& sweep);
absl::Status SweepCommitSizes(Sweep& sweep);
absl::Status SweepEntityBatches(Sweep& sweep);
absl::Status SweepCommand(Sweep& sweep);

inline constexpr std::pair<const char*, absl::Status (*)(Sweep&)> kSweeps[] = {
    {"values", SweepValueSizes},   {"columns", SweepColumns},
    {"keys", SweepKeys},           {"in-flight", SweepCallsInFlight},
    {"texts", SweepSqlTexts},      {"migrations", SweepMigrations},
    {"commits", SweepCommitSizes}, {"entities", SweepEntityBatches},
    {"command", SweepCommand},
};

}  // namespace inkwell::bench

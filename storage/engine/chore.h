#pragma once

#include <absl/functional/any_invocable.h>
#include <absl/status/statusor.h>

#include <atomic>
#include <string>

#include "storage/engine/job.h"

namespace inkwell::storage {

// Logs `status`, unless it is OK or only says that the daemon is stopping.
void LogChoreFailure(std::string_view name, const absl::Status& status);

// Upkeep that the writer does now and then, in small steps between the callers' writes.
class Chore final : public Job {
 public:
  // Does one step, and says whether there is more to do.
  using Step = absl::AnyInvocable<absl::StatusOr<bool>(Connection&)>;

  Chore(std::string name, Duration interval, Step step);

  // Whether to submit it now. If so, it is not due again until it has finished.
  bool TakeIfDue(TimePoint now);

  absl::Status Run(Connection& connection) override;
  void Finish(absl::Status status) override;
  JobDescription Describe() const override { return {.method = name_}; }

 private:
  const std::string name_;
  const Duration interval_;
  Step step_;
  bool more_ = false;
  std::atomic<TimePoint> due_;
};

}  // namespace inkwell::storage

#include "storage/engine/chore.h"

#include <spdlog/spdlog.h>

#include "base/text.h"

namespace inkwell::storage {
namespace {

// While there is more to do, it gets one such turn in each tick.
constexpr Duration kChoreTurn = std::chrono::milliseconds(5);

}  // namespace

void LogChoreFailure(std::string_view name, const absl::Status& status) {
  if (status.ok() || kShuttingDown.Is(status)) return;
  spdlog::warn("{} failed: {}", name, Printable(status.message()));
}

Chore::Chore(std::string name, Duration interval, Step step)
    : name_(std::move(name)),
      interval_(interval),
      step_(std::move(step)),
      due_(Clock::now() + interval) {
  has_caller = false;
  exclusive = true;
}

bool Chore::TakeIfDue(TimePoint now) {
  if (now < due_.load()) return false;
  due_ = TimePoint::max();
  return true;
}

absl::Status Chore::Run(Connection& connection) {
  const TimePoint end = Clock::now() + kChoreTurn;
  do {
    ABSL_ASSIGN_OR_RETURN(more_, step_(connection));
  } while (more_ && Clock::now() < end);
  return absl::OkStatus();
}

void Chore::Finish(absl::Status status) {
  LogChoreFailure(name_, status);
  Renew();
  due_ = Clock::now() + (status.ok() && more_ ? Duration::zero() : interval_);
}

}  // namespace inkwell::storage

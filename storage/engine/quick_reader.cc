#include "storage/engine/quick_reader.h"

#include "storage/engine/trouble.h"

namespace inkwell::storage {
namespace {

constexpr Duration kReadBudget = std::chrono::microseconds(300);
constexpr Duration kCompileBudget = std::chrono::milliseconds(100);

std::optional<absl::Status> UnlessBusy(const absl::Status& status) {
  return kBusy.Is(status) ? std::nullopt : std::optional(status);
}

}  // namespace

absl::Status QuickReader::CatchUp() {
  if (snapshot_) return absl::OkStatus();
  const absl::Status status = source_.Connect(connection_, options_).status();
  return kBusy.Is(status) ? absl::OkStatus() : status;
}

absl::Status QuickReader::Connect() {
  if (snapshot_ || lease_) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(lease_, source_.Connect(connection_, options_));
  return absl::OkStatus();
}

std::optional<absl::Status> QuickReader::TryRead(Work work) {
  if (absl::Status status = Connect(); !status.ok()) return UnlessBusy(status);
  if (HasSeenUnsynced()) return std::nullopt;
  const RequestScope request(*connection_, {.brief = true});
  std::optional<absl::Status> outcome = Try(work, kReadBudget);
  return HasSeenUnsynced() ? std::nullopt : std::move(outcome);
}

std::optional<absl::Status> QuickReader::TryCompile(Work work) {
  if (absl::Status status = Connect(); !status.ok()) return UnlessBusy(status);
  std::optional<absl::Status> outcome = Try(work, kCompileBudget);
  return outcome && !outcome->ok() && HasSeenUnsynced() ? std::nullopt : std::move(outcome);
}

std::optional<absl::Status> QuickReader::Try(Work work, Duration budget) {
  if (!connection_->in_transaction()) snapshot_.emplace(snapshots_, *connection_);
  // Most reads end before the first check, and so never look at the clock.
  std::optional<TimePoint> first_check;
  const auto check = [&] {
    const TimePoint now = Clock::now();
    if (!first_check) first_check = now;
    return now - *first_check > budget ? kNotBrief() : absl::OkStatus();
  };
  const Supervision supervision(*connection_, check);
  absl::Status status = work(*connection_);
  if (kNotBrief.Is(status)) return std::nullopt;
  LogIfTrouble(status);
  return status;
}

}  // namespace inkwell::storage

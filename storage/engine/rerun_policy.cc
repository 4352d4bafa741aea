#include "storage/engine/rerun_policy.h"

#include <limits>

namespace inkwell::storage {
namespace {

// A job that keeps finished neighbours waiting for this long is run again after their commit.
constexpr Duration kMaxNeighbourDelay = std::chrono::milliseconds(50);
constexpr ErrorKind kDelaysNeighbours{Code::kInternal, "DELAYS_NEIGHBOURS"};

// A savepoint copies each page that its job changes, so groups go without until a job fails after
// it wrote. That group is run again with savepoints, and so are the next ones for this long.
constexpr Duration kSavepointPeriod = std::chrono::seconds(1);

}  // namespace

void RerunPolicy::BeginGroup(TimePoint now) {
  savepoints_ = now < savepoints_until_;
  max_group_size_ = std::numeric_limits<size_t>::max();
  if (next_sizes_.empty()) return;
  max_group_size_ = next_sizes_.back();
  next_sizes_.pop_back();
}

absl::Status RerunPolicy::CheckNeighbourDelay(Duration delay) {
  return delay > kMaxNeighbourDelay ? kDelaysNeighbours() : absl::OkStatus();
}

RerunPolicy::Verdict RerunPolicy::Judge(const Outcome& outcome) {
  const bool failed = !outcome.status.ok();
  // The first job met only committed data, so its failure is final at once.
  if (failed && outcome.predecessors == 0) return Verdict::kAnswerNow;
  // The others are lost or must not wait. They get a commit of their own, and this job is run
  // again after it, since its failure may have rested on what they did.
  if (kDelaysNeighbours.Is(outcome.status) || !outcome.transaction_is_open) {
    return RunAgainWithFirst(outcome.predecessors);
  }
  if (failed && outcome.wrote) {
    savepoints_until_ = Clock::now() + kSavepointPeriod;
    if (!savepoints_) return RunAgainWithFirst(outcome.predecessors + 1);
  }
  return Verdict::kGoOn;
}

RerunPolicy::Verdict RerunPolicy::RunAgainWithFirst(size_t jobs) {
  next_sizes_.push_back(jobs);
  return Verdict::kRunAgain;
}

}  // namespace inkwell::storage

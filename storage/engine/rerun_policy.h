#pragma once

#include <absl/status/status.h>

#include <cstddef>
#include <vector>

#include "storage/errors.h"
#include "storage/settings.h"

namespace inkwell::storage {

// Decides when the writer rolls a group back to run its jobs again, and how the next groups are
// formed so that it does not happen again. It touches no database. One thread at a time.
class RerunPolicy {
 public:
  // What a job has left behind.
  struct Outcome {
    const absl::Status& status;
    size_t predecessors;  // In its group.
    bool transaction_is_open;
    bool wrote;
  };
  enum class Verdict {
    kGoOn,
    kAnswerNow,  // Roll back; the job is alone, and its failure is final.
    kRunAgain,   // Roll back, and put the whole group back at the front of the queue.
  };

  void BeginGroup(TimePoint now);
  size_t max_group_size() const { return max_group_size_; }
  bool NeedsSavepoint(size_t predecessors) const { return savepoints_ && predecessors > 0; }

  // Fails once a job has kept finished neighbours waiting for too long.
  static absl::Status CheckNeighbourDelay(Duration delay);

  Verdict Judge(const Outcome& outcome);

  // Gives each of the next `jobs` a group of its own.
  void RunEachAlone(size_t jobs) { next_sizes_.insert(next_sizes_.end(), jobs, 1); }

 private:
  Verdict RunAgainWithFirst(size_t jobs);

  size_t max_group_size_ = 0;
  bool savepoints_ = false;
  std::vector<size_t> next_sizes_;  // Caps on the next groups, last first.
  TimePoint savepoints_until_;
};

}  // namespace inkwell::storage

#pragma once

#include <algorithm>
#include <cstddef>

#include "storage/settings.h"

namespace inkwell::storage {

// Decides whether a group waits for the callers of the group before it. Those who write again as
// soon as they are answered would otherwise fall into two groups that take turns, and each would
// wait for the other's sync as well as its own. That matters only where a sync is slow.
class Stragglers {
 public:
  // `callers` are those that the commit answers, and those that were waiting when it ended.
  void NoteCommit(Duration time, size_t callers) {
    // The shorter of two, so that one large commit does not pass for a slow disk.
    const Duration usual = std::min(time, last_commit_);
    last_commit_ = time;
    expected_ = callers;
    const bool worth_it = usual >= kSlowCommit && groups_to_skip_ == 0;
    patience_ = worth_it ? std::min(usual / 2, kMostPatience) : Duration();
    groups_to_skip_ -= groups_to_skip_ > 0 ? 1 : 0;
  }

  // How long after its start a group of this size should wait for one more.
  Duration Patience(size_t group_size) const {
    return group_size < expected_ ? patience_ : Duration();
  }

  // Callers who come at their own pace are waited for more and more seldom.
  void NoteWait(size_t size_before, size_t size_after) {
    const bool most_came = 2 * (size_after - size_before) >= expected_ - size_before;
    penalty_ = most_came ? penalty_ / 2 : std::min(2 * penalty_ + 1, kMostPenalty);
    groups_to_skip_ = most_came ? 0 : penalty_;
  }

 private:
  static constexpr Duration kSlowCommit = std::chrono::microseconds(700);
  static constexpr Duration kMostPatience = std::chrono::milliseconds(1);
  static constexpr int kMostPenalty = 64;

  Duration last_commit_{};
  Duration patience_{};
  size_t expected_ = 0;
  int penalty_ = 0;
  int groups_to_skip_ = 0;
};

}  // namespace inkwell::storage

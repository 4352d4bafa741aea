#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "storage/settings.h"

namespace inkwell::server {

// Tells whether a loop's messages come from a few streams or from many in turn.
class RecentSenders {
 public:
  void Note(const void* stream, storage::TimePoint now) {
    noted_at_ = now;
    const bool known = std::ranges::contains(last_, stream);
    if (!known) last_[next_++ % last_.size()] = stream;
    strangers_ = std::clamp(strangers_ + (known ? -1 : 1), 0, 2 * kMany);
  }

  bool many() const { return strangers_ > kMany && storage::Clock::now() - noted_at_ < kMemory; }

 private:
  static constexpr int kMany = 32;
  static constexpr storage::Duration kMemory = std::chrono::milliseconds(10);

  std::array<const void*, 16> last_{};
  size_t next_ = 0;
  storage::TimePoint noted_at_;
  int strangers_ = 0;  // By how many they have lately outnumbered the messages of `last_`.
};

}  // namespace inkwell::server

#include "base/busy_poll.h"

#include <algorithm>
#include <thread>

namespace inkwell {
namespace {

// What one thread has gained and lost by polling.
class PollingAccount {
 public:
  using Clock = std::chrono::steady_clock;

  bool paused(Clock::time_point now) const { return now < paused_until_; }

  void Gain() {
    credit_ = std::min(credit_ + kCostOfSleeping, kMostCredit);
    if (credit_ >= kMostCredit / 4) pause_for_debt_ = kLeastPauseForDebt;
  }

  void Lose(Clock::duration time, Clock::time_point now) {
    const Clock::duration debt = std::max(time - credit_, {});
    credit_ -= time - debt;
    paused_until_ = now + std::min(pause_for_debt_ * debt, kLongestPause);
    if (debt > Clock::duration::zero())
      pause_for_debt_ = std::min(2 * pause_for_debt_, kMostPauseForDebt);
  }

 private:
  static constexpr Clock::duration kCostOfSleeping = std::chrono::microseconds(50);
  static constexpr Clock::duration kMostCredit = std::chrono::milliseconds(4);
  static constexpr Clock::duration kLongestPause = std::chrono::seconds(1);
  // One mishap costs little, and polls that never pay take 0.25% of the time.
  static constexpr int kLeastPauseForDebt = 6;
  static constexpr int kMostPauseForDebt = 400;

  Clock::duration credit_{};
  int pause_for_debt_ = kLeastPauseForDebt;
  Clock::time_point paused_until_;
};

}  // namespace

bool BusyPoll(std::chrono::nanoseconds limit, absl::FunctionRef<bool()> ready) {
  using Clock = PollingAccount::Clock;
  thread_local PollingAccount account;
  const Clock::time_point start = Clock::now();
  if (limit.count() <= 0 || account.paused(start)) return false;
  if (ready()) return true;  // A sleep would not have begun either.
  bool found = false;
  Clock::duration spent{};
  while (!found && spent < limit) {
    std::this_thread::yield();
    found = ready();
    spent = Clock::now() - start;
  }
  // A late find is a loss too: on a busy core a yield lasts a whole time slice, which a sleeper
  // would have cut short.
  spent < limit ? account.Gain() : account.Lose(spent, start + spent);
  return found;
}

}  // namespace inkwell

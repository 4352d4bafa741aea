#include "proto/support/busy_poll.h"

#include <algorithm>
#include <thread>

namespace inkwell {

bool BusyPoll(std::chrono::nanoseconds limit, absl::FunctionRef<bool()> ready) {
  constexpr int kMostWaitsWithoutPolling = 255;
  thread_local int backoff = 0;
  thread_local int waits_to_skip = 0;
  if (limit.count() <= 0) return false;
  if (waits_to_skip > 0) {
    --waits_to_skip;
    return false;
  }
  if (ready()) return true;  // That says nothing about how long waits are.
  const auto end = std::chrono::steady_clock::now() + limit;
  bool found = false;
  bool in_time = true;
  while (!found && in_time) {
    std::this_thread::yield();
    found = ready();
    // On a busy core a yield lasts a whole time slice, which a sleeper would have cut short.
    in_time = std::chrono::steady_clock::now() < end;
  }
  backoff = in_time ? backoff / 2 : std::min(2 * backoff + 1, kMostWaitsWithoutPolling);
  if (!in_time) waits_to_skip = backoff;
  return found;
}

}  // namespace inkwell

// What an operator sees of the engine's jobs.
#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "storage/engine/job.h"

namespace inkwell::storage {

// Of each queue. It bounds how long a listing holds the engine's locks.
inline constexpr size_t kMaxListedWaiters = 500;

struct Activity {
  enum class State { kWaiting, kRunning, kIdle };

  // The statements without their literals, cut and harmless on a terminal.
  std::string ShownSql() const;

  uint64_t id = 0;
  JobDescription description;
  State state = State::kWaiting;
  bool writes = false;
  bool holds_writer = false;
  Duration age{};
};

struct ActivityList {
  std::vector<Activity> activities;  // The oldest first.
  bool locked_out = false;           // The writer waits for another process's lock.
};

// The failure of a write whose deadline passed while it waited behind `what`.
absl::Status TimedOutBehind(std::string_view what);

}  // namespace inkwell::storage

// The defaults and limits that server/config/flags.cc offers as flags.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <thread>

namespace inkwell::storage {

using Clock = std::chrono::steady_clock;
using Duration = Clock::duration;
using TimePoint = Clock::time_point;

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = 1024 * kKiB;

// How often each thread gives back the memory that it no longer uses.
inline constexpr Duration kRestInterval = std::chrono::seconds(3);

// The values are those of PRAGMA synchronous.
enum class Durability { kNormal = 1, kFull = 2 };

struct Settings {
  Durability durability = Durability::kFull;

  bool read_only = false;  // Serve a copy, and follow its replacements.
  bool follow = false;     // That copy is one which `litestream restore -f` changes in place.
  Duration max_follow_delay = std::chrono::seconds(10);
  std::optional<Duration> outbox_retention;

  size_t readers = 4;
  size_t max_snapshots = 64;  // Slow reads, read transactions and result streams, at once.

  Duration busy_poll = std::chrono::microseconds(300);  // Before a thread sleeps.
  Duration default_deadline = std::chrono::seconds(15);
  std::optional<Duration> busy_timeout;  // For locks of other processes.
  Duration write_idle_timeout = std::chrono::seconds(5);
  Duration write_contended_timeout = std::chrono::seconds(10);
  Duration write_total_timeout = std::chrono::minutes(5);
  Duration read_idle_timeout = std::chrono::seconds(30);
  Duration stall_timeout = std::chrono::seconds(2);   // While calls are short of memory.
  Duration slow_statement = std::chrono::seconds(1);  // Longer ones are logged.
  Duration idempotency_key_lifetime = std::chrono::days(7);

  // Some of these follow from the memory limit; see server/config/memory_budget.h.
  size_t writer_cache_size = 48 * kMiB;
  size_t max_request_size = 32 * kMiB;
  size_t max_value_size = 32 * kMiB;
  size_t max_sql_size = 1 * kMiB;
  size_t max_response_size = 4 * kMiB;
  size_t max_queue_size = 128 * kMiB;
  size_t max_wal_size = 256 * kMiB;
  size_t max_sql_memory = 96 * kMiB;   // For all running statements.
  size_t max_temp_size = 2048 * kMiB;  // For their temporary files.
};

}  // namespace inkwell::storage

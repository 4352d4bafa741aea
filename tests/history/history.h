// A record of what concurrent callers asked and were told, and the check that one serial order,
// which respects real time, explains all of it.
//
// The database holds a few cells and a log. Each write transaction appends its id to the log, so
// the order of the writes is known and nothing has to be searched for. A version is a length of
// the log.
#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace inkwell::test {

inline constexpr int kCells = 8;  // All start at 0.
inline constexpr int64_t kMultiplier = 31;
inline constexpr int64_t kModulus = 1'000'000'007;

// Reads a cell or, with an addend, sets it to (cell * kMultiplier + source + addend) % kModulus.
struct Step {
  int cell = 0;
  int source = 0;  // Another cell.
  int64_t addend = 0;
  bool undone = false;              // By a rollback to a savepoint, straight after.
  std::optional<int64_t> returned;  // The cell after the step, if the caller was told.
};

enum class Fate {
  kRead,       // It tried to write nothing.
  kCommitted,  // The caller was told so.
  kRefused,    // It failed or was rolled back.
  kUnknown,    // It may take effect, even after the caller gave up.
};

// One transaction. Its id is its index in the history.
struct Operation {
  // Ticks of one counter, from 1 on, taken before the call and after its answer.
  int64_t began = 0;
  int64_t ended = 0;
  Fate fate = Fate::kRead;
  std::optional<int64_t> version;  // The one that it started from, if the caller was told.
  std::vector<Step> steps;
  std::optional<int64_t> sent_after;  // The write before it on its Pipeline stream.
};

// Names the first operation that breaks strict serializability. Takes linear time.
absl::Status CheckHistory(std::span<const Operation> operations, std::span<const int64_t> log);

}  // namespace inkwell::test

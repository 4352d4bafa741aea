// What each statement has cost since the process started, by its text without literals.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "storage/settings.h"

namespace inkwell::storage {

// Later statements share one total.
inline constexpr size_t kMaxCountedStatements = 2000;

// The part of one statement's total that a few threads add to. It has a cache line to itself, and
// lasts as long as the process. Thread-safe.
struct alignas(64) StatementTotal {
  // The one for this thread. Slow, so keep the result with the compiled statement.
  static StatementTotal& For(std::string_view sql);

  // Whether the next run should be timed with the precise clock. That costs too much for a brief
  // statement that runs often, whose time the coarse clock's ticks sample without bias.
  bool wants_precise_time() const;

  // A run that failed has no `rows_of_run`.
  void AddRun(Duration time, std::optional<uint64_t> rows_of_run);

  std::atomic<uint64_t> calls = 0;
  std::atomic<uint64_t> rows = 0;
  std::atomic<uint64_t> nanoseconds = 0;
};

// Keeps the statements of a request that is run more than once from being counted again. The time
// of every attempt counts.
class CountedRuns {
 public:
  // Lives on the thread of each attempt, for as long as that takes.
  class Attempt {
   public:
    explicit Attempt(CountedRuns& counted);
    Attempt(const Attempt&) = delete;
    ~Attempt();

   private:
    CountedRuns* const outer_;
  };

 private:
  friend struct StatementTotal;

  uint32_t position_ = 0;    // How many statements this attempt has run.
  uint32_t with_calls_ = 0;  // How many of the first have had their call counted, and their rows.
  uint32_t with_rows_ = 0;
};

struct StatementCost {
  std::string sql;
  uint64_t calls = 0;
  uint64_t rows = 0;
  Duration time{};
};

struct StatementCosts {
  std::vector<StatementCost> statements;  // The most time first.
  StatementCost others;                   // Those for which there was no room.
};

StatementCosts ListStatementCosts();

}  // namespace inkwell::storage

#include "storage/sqlite/statement_totals.h"

#include <absl/base/no_destructor.h>
#include <absl/container/node_hash_map.h>
#include <absl/synchronization/mutex.h>

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "storage/sqlite/shown_sql.h"

namespace inkwell::storage {
namespace {

constexpr uint64_t kPreciselyTimedRuns = 100;
constexpr uint64_t kPreciselyTimedMeanNanoseconds = 20'000;

// Threads that run one statement at once would otherwise fight for its cache line.
constexpr size_t kPartsOfTotal = 8;
using TotalParts = std::array<StatementTotal, kPartsOfTotal>;

struct AllTotals {
  TotalParts others;
  absl::Mutex mutex;
  absl::node_hash_map<std::string, TotalParts> by_sql ABSL_GUARDED_BY(mutex);
};

AllTotals& TheTotals() {
  static absl::NoDestructor<AllTotals> totals;
  return *totals;
}

constinit thread_local CountedRuns* runs_of_this_thread = nullptr;

void AddToCounter(std::atomic<uint64_t>& counter, uint64_t amount) {
  if (amount != 0) counter.fetch_add(amount, std::memory_order_relaxed);
}

StatementCost SumOfParts(std::string sql, const TotalParts& parts) {
  StatementCost cost{.sql = std::move(sql)};
  for (const StatementTotal& part : parts) {
    cost.calls += part.calls;
    cost.rows += part.rows;
    cost.time += std::chrono::nanoseconds(part.nanoseconds.load());
  }
  return cost;
}

}  // namespace

StatementTotal& StatementTotal::For(std::string_view sql) {
  static std::atomic<size_t> threads = 0;
  thread_local const size_t kPart = threads++ % kPartsOfTotal;
  std::string shown = WithoutLiterals(sql);
  AllTotals& all = TheTotals();
  const absl::MutexLock lock(all.mutex);
  if (all.by_sql.size() >= kMaxCountedStatements && !all.by_sql.contains(shown)) {
    return all.others[kPart];
  }
  return all.by_sql[std::move(shown)][kPart];
}

bool StatementTotal::wants_precise_time() const {
  const uint64_t runs = calls.load(std::memory_order_relaxed);
  return runs < kPreciselyTimedRuns ||
         nanoseconds.load(std::memory_order_relaxed) >= runs * kPreciselyTimedMeanNanoseconds;
}

void StatementTotal::AddRun(Duration time, std::optional<uint64_t> rows_of_run) {
  bool is_new_call = true;
  bool has_new_rows = rows_of_run.has_value();
  if (CountedRuns* const counted = runs_of_this_thread) {
    const uint32_t position = ++counted->position_;
    is_new_call = position > counted->with_calls_;
    has_new_rows &= position > counted->with_rows_;
    if (is_new_call) counted->with_calls_ = position;
    if (has_new_rows) counted->with_rows_ = position;
  }
  AddToCounter(calls, is_new_call ? 1 : 0);
  AddToCounter(rows, has_new_rows ? rows_of_run.value_or(0) : 0);
  AddToCounter(nanoseconds, time / std::chrono::nanoseconds(1));
}

CountedRuns::Attempt::Attempt(CountedRuns& counted)
    : outer_(std::exchange(runs_of_this_thread, &counted)) {
  counted.position_ = 0;
}

CountedRuns::Attempt::~Attempt() { runs_of_this_thread = outer_; }

StatementCosts ListStatementCosts() {
  AllTotals& all = TheTotals();
  StatementCosts costs{.others = SumOfParts("", all.others)};
  {
    const absl::MutexLock lock(all.mutex);
    for (const auto& [sql, parts] : all.by_sql) costs.statements.push_back(SumOfParts(sql, parts));
  }
  // The first run of these has not ended.
  std::erase_if(costs.statements, [](const StatementCost& cost) { return cost.calls == 0; });
  std::ranges::sort(costs.statements, std::greater(), &StatementCost::time);
  return costs;
}

}  // namespace inkwell::storage

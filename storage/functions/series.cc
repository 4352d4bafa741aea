#include "storage/functions/series.h"

#include <absl/numeric/int128.h>
#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>

#include "storage/exact/sql_values.h"

namespace inkwell::storage {
namespace {

using Int128 = absl::int128;  // No sum or difference of 64-bit integers overflows it.

// A plan has one of these for each value that SQLite will pass. The arguments are numbered as
// their hidden columns are.
enum Term : char { kNoTerm, kStart, kStop, kStep, kAtLeast, kAtMost, kExactly };

enum SeriesOrder { kAsGenerated, kAscending, kDescending };

struct SeriesCursor : sqlite3_vtab_cursor {
  std::array<int64_t, kStep + 1> arguments;  // By Term.
  Int128 value;
  Int128 stride;
  Int128 rows_left;
};

SeriesCursor& SeriesOf(sqlite3_vtab_cursor* cursor) { return *static_cast<SeriesCursor*>(cursor); }

Term TermOf(const sqlite3_index_info::sqlite3_index_constraint& constraint) {
  const bool on_value = constraint.iColumn <= 0;  // The rowid is the value.
  switch (constraint.op) {
    case SQLITE_INDEX_CONSTRAINT_EQ:
      return on_value ? kExactly : static_cast<Term>(constraint.iColumn);
    case SQLITE_INDEX_CONSTRAINT_GE:
    case SQLITE_INDEX_CONSTRAINT_GT:
      return on_value ? kAtLeast : kNoTerm;
    case SQLITE_INDEX_CONSTRAINT_LE:
    case SQLITE_INDEX_CONSTRAINT_LT:
      return on_value ? kAtMost : kNoTerm;
    default:
      return kNoTerm;
  }
}

bool BoundsBelow(std::string_view plan) {
  return plan.contains(kAtLeast) || plan.contains(kExactly);
}
bool BoundsAbove(std::string_view plan) {
  return plan.contains(kAtMost) || plan.contains(kExactly);
}

int PlanSeries(sqlite3_vtab* table, sqlite3_index_info* info) {
  std::string plan;
  std::string unusable;
  for (int i = 0; i < info->nConstraint; ++i) {
    const char term = TermOf(info->aConstraint[i]);
    const bool is_argument = term <= kStep;
    if (term == kNoTerm || (is_argument && plan.contains(term))) continue;
    if (info->aConstraint[i].usable == 0) {
      unusable += term;
      continue;
    }
    plan += term;
    // A bound only narrows the range: SQLite still tests each row against it.
    info->aConstraintUsage[i] = {static_cast<int>(plan.size()), is_argument};
  }
  const auto is_missing = [&](char term) { return term <= kStep && !plan.contains(term); };
  if (std::ranges::any_of(unusable, is_missing)) return SQLITE_CONSTRAINT;  // Try another order.
  if (!plan.contains(kStart) && !BoundsBelow(plan)) {
    if (BoundsBelow(unusable)) return SQLITE_CONSTRAINT;
    table->zErrMsg = sqlite3_mprintf("%s() needs its first argument", kSeriesName);
    return SQLITE_ERROR;
  }
  if (info->nOrderBy > 0 && info->aOrderBy[0].iColumn == 0) {
    info->orderByConsumed = 1;
    info->idxNum = info->aOrderBy[0].desc != 0 ? kDescending : kAscending;
  }
  const bool ends = plan.contains(kStop) || BoundsAbove(plan);
  info->estimatedRows = plan.contains(kExactly) ? 1 : ends ? 1000 : std::numeric_limits<int>::max();
  info->estimatedCost = static_cast<double>(info->estimatedRows);
  info->idxStr = sqlite3_mprintf("%s", plan.c_str());
  info->needToFreeIdxStr = 1;
  return info->idxStr != nullptr ? SQLITE_OK : SQLITE_NOMEM;
}

struct ValueRange {
  void Narrow(char term, sqlite3_value* bound) {
    const int type = sqlite3_value_type(bound);
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) return;
    const Int128 whole =
        type == SQLITE_INTEGER
            ? Int128(sqlite3_value_int64(bound))
            : Int128(std::floor(std::clamp(sqlite3_value_double(bound), -1e19, 1e19)));
    if (term != kAtMost) least = std::max(least, whole);
    if (term != kAtLeast) most = std::min(most, whole);
  }

  Int128 least = std::numeric_limits<int64_t>::min();
  Int128 most = std::numeric_limits<int64_t>::max();
};

// Puts the cursor on the first of its values that are in `range`.
void SeekSeries(SeriesCursor& series, ValueRange range, int order) {
  const Int128 step = series.arguments[kStep];
  // A falling series is worked out as its mirror image.
  const int sign = step < 0 ? -1 : 1;
  if (step < 0) range = {-range.most, -range.least};
  const Int128 size = sign * step;
  Int128 first = sign * Int128(series.arguments[kStart]);
  if (first < range.least) first += (range.least - first + size - 1) / size * size;
  const Int128 limit = std::min(range.most, sign * Int128(series.arguments[kStop]));
  series.rows_left = first <= limit ? (limit - first) / size + 1 : 0;
  series.value = sign * first;
  series.stride = step;
  if (order == (step < 0 ? kAscending : kDescending)) {
    series.value += (series.rows_left - 1) * step;
    series.stride = -step;
  }
}

int StartSeries(sqlite3_vtab_cursor* cursor, int order, const char* terms, int count,
                sqlite3_value** values) {
  const std::string_view plan = terms;
  SeriesCursor& series = SeriesOf(cursor);
  ValueRange range;
  // The defaults of the sqlite3 shell, which give way to bounds on the value unless there is a
  // step.
  const bool has_step = plan.contains(kStep);
  series.arguments[kStart] = has_step ? 0 : std::numeric_limits<int64_t>::min();
  series.arguments[kStop] = BoundsAbove(plan) && !has_step ? std::numeric_limits<int64_t>::max()
                                                           : std::numeric_limits<uint32_t>::max();
  series.arguments[kStep] = 0;
  series.rows_left = 0;
  for (int i = 0; i < count; ++i) {
    if (IsNull(values[i])) return SQLITE_OK;
    if (plan[i] <= kStep) {
      series.arguments[plan[i]] = sqlite3_value_int64(values[i]);
    } else {
      range.Narrow(plan[i], values[i]);
    }
  }
  if (series.arguments[kStep] == 0) series.arguments[kStep] = 1;
  SeekSeries(series, range, order);
  return SQLITE_OK;
}

// Without xCreate, no CREATE VIRTUAL TABLE can put it in the schema.
constexpr sqlite3_module kSeriesModule = {
    .xConnect =
        [](sqlite3* database, void*, int, const char* const*, sqlite3_vtab** table, char**) {
          const int code = sqlite3_declare_vtab(
              database, "CREATE TABLE x(value, start HIDDEN, stop HIDDEN, step HIDDEN)");
          if (code == SQLITE_OK) *table = new sqlite3_vtab{};
          return code;
        },
    .xBestIndex = PlanSeries,
    .xDisconnect =
        [](sqlite3_vtab* table) {
          delete table;
          return SQLITE_OK;
        },
    .xOpen =
        [](sqlite3_vtab*, sqlite3_vtab_cursor** cursor) {
          *cursor = new SeriesCursor{};
          return SQLITE_OK;
        },
    .xClose =
        [](sqlite3_vtab_cursor* cursor) {
          delete &SeriesOf(cursor);
          return SQLITE_OK;
        },
    .xFilter = StartSeries,
    .xNext =
        [](sqlite3_vtab_cursor* cursor) {
          SeriesCursor& series = SeriesOf(cursor);
          series.value += series.stride;
          --series.rows_left;
          return SQLITE_OK;
        },
    .xEof = [](sqlite3_vtab_cursor* cursor) -> int { return SeriesOf(cursor).rows_left == 0; },
    .xColumn =
        [](sqlite3_vtab_cursor* cursor, sqlite3_context* context, int column) {
          const SeriesCursor& series = SeriesOf(cursor);
          sqlite3_result_int64(
              context, column == 0 ? static_cast<int64_t>(series.value) : series.arguments[column]);
          return SQLITE_OK;
        },
    .xRowid =
        [](sqlite3_vtab_cursor* cursor, sqlite3_int64* rowid) {
          *rowid = static_cast<int64_t>(SeriesOf(cursor).value);
          return SQLITE_OK;
        },
};

}  // namespace

int AddSeries(sqlite3* connection) {
  return sqlite3_create_module(connection, kSeriesName, &kSeriesModule, nullptr);
}

}  // namespace inkwell::storage

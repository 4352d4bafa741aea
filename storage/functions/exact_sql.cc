#include "storage/functions/exact_sql.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <sqlite3.h>

#include <algorithm>
#include <string>

#include "storage/errors.h"
#include "storage/functions/arithmetic.h"
#include "storage/functions/sql_values.h"
#include "storage/scalars/time.h"

namespace inkwell::storage {
namespace {

using Arguments = sqlite3_value**;

absl::StatusOr<Decimal> DecimalOf(sqlite3_value* value) {
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_TEXT) return Decimal::ParseStored(TextOf(value));
  if (type != SQLITE_INTEGER) {
    return kInvalidValue("a decimal is TEXT or INTEGER, not ",
                         type == SQLITE_FLOAT ? "REAL" : "BLOB");
  }
  const absl::int128 whole = sqlite3_value_int64(value);
  return Decimal{whole < 0, static_cast<absl::uint128>(whole < 0 ? -whole : whole)};
}

// The message never holds the value.
void Fail(sqlite3_context* context, const absl::Status& status) {
  FailFunction(context, status.message());
}

void Answer(sqlite3_context* context, int64_t integer) { sqlite3_result_int64(context, integer); }

void Answer(sqlite3_context* context, const absl::StatusOr<Decimal>& decimal) {
  if (!decimal.ok()) return Fail(context, decimal.status());
  const std::string text = decimal->ToString();
  sqlite3_result_text(context, text.data(), static_cast<int>(text.size()),
                      SQLITE_TRANSIENT);  // NOLINT: SQLite's own cast.
}

template <auto kOperation>
void OfTwoDecimals(sqlite3_context* context, int, Arguments arguments) {
  if (IsNull(arguments[0]) || IsNull(arguments[1])) return;
  const absl::StatusOr<Decimal> a = DecimalOf(arguments[0]);
  if (!a.ok()) return Fail(context, a.status());
  const absl::StatusOr<Decimal> b = DecimalOf(arguments[1]);
  if (!b.ok()) return Fail(context, b.status());
  Answer(context, kOperation(*a, *b));
}

void InstantTicks(sqlite3_context* context, int, Arguments arguments) {
  if (IsNull(arguments[0])) return;
  if (sqlite3_value_type(arguments[0]) != SQLITE_TEXT) {
    return Fail(context, kInvalidValue("a timestamp is TEXT"));
  }
  const absl::StatusOr<Instant> instant = Instant::Parse(TextOf(arguments[0]));
  if (!instant.ok()) return Fail(context, instant.status());
  Answer(context, instant->utc_ticks);
}

// SQLite's memory for an aggregate is not aligned for 128-bit integers, so it holds a pointer.
// FinishSum, which SQLite calls even after a failure, deletes the sum.
DecimalSum** SumSlot(sqlite3_context* context, int bytes_to_allocate) {
  return static_cast<DecimalSum**>(sqlite3_aggregate_context(context, bytes_to_allocate));
}

DecimalSum* SumSoFar(sqlite3_context* context) {
  DecimalSum** slot = SumSlot(context, 0);
  return slot != nullptr ? *slot : nullptr;
}

template <auto kChange>
[[gnu::flatten]] void ChangeSum(sqlite3_context* context, int, Arguments arguments) {
  if (IsNull(arguments[0])) return;
  const absl::StatusOr<Decimal> term = DecimalOf(arguments[0]);
  if (!term.ok()) return Fail(context, term.status());
  DecimalSum** slot = SumSlot(context, sizeof(void*));
  if (slot == nullptr) return sqlite3_result_error_nomem(context);
  if (*slot == nullptr) *slot = new DecimalSum;
  ((*slot)->*kChange)(*term);
}

void AnswerSum(sqlite3_context* context) {
  const DecimalSum* sum = SumSoFar(context);
  if (sum != nullptr && !sum->empty()) Answer(context, sum->Total());
}

void FinishSum(sqlite3_context* context) {
  AnswerSum(context);
  delete SumSoFar(context);
}

int CompareInstants(const Instant& a, const Instant& b) {
  return (a.utc_ticks > b.utc_ticks) - (a.utc_ticks < b.utc_ticks);
}

// A collation cannot fail, so malformed text comes after all the rest, in the order of its bytes.
template <auto kParse, auto kCompare>
int Collate(void*, int a_size, const void* a_data, int b_size, const void* b_data) {
  const std::string_view a_text(static_cast<const char*>(a_data), a_size);
  const std::string_view b_text(static_cast<const char*>(b_data), b_size);
  if (a_text == b_text) return 0;
  const auto a = kParse(a_text);
  const auto b = kParse(b_text);
  if (a.ok() && b.ok()) return kCompare(*a, *b);
  if (a.ok() != b.ok()) return a.ok() ? -1 : 1;
  return a_text.compare(b_text);
}

struct ScalarFunction {
  const char* name;
  int arguments;
  void (*call)(sqlite3_context*, int, Arguments);
};

struct Collation {
  const char* name;
  int (*compare)(void*, int, const void*, int, const void*);
};

constexpr char kSumName[] = "decimal_sum";
constexpr ScalarFunction kScalarFunctions[] = {
    {"decimal_add", 2, OfTwoDecimals<AddDecimals>},
    {"decimal_sub", 2, OfTwoDecimals<SubtractDecimals>},
    {"decimal_mul", 2, OfTwoDecimals<MultiplyDecimals>},
    {"decimal_cmp", 2, OfTwoDecimals<CompareDecimals>},
    {"instant_ticks", 1, InstantTicks},
};
constexpr Collation kCollations[] = {
    {"decimal", Collate<Decimal::ParseStored, CompareDecimals>},
    {"instant", Collate<Instant::Parse, CompareInstants>},
};

bool HasEntry(const auto& entries, std::string_view name) {
  return std::ranges::any_of(
      entries, [&](const auto& entry) { return absl::EqualsIgnoreCase(entry.name, name); });
}

}  // namespace

int AddExactSql(sqlite3* connection) {
  // Not SQLITE_DIRECTONLY: with it, SQLite cannot read a schema in which another program has used
  // a function of the same name. GuardSchemaChange keeps ours out of the schema.
  constexpr int kFlags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
  for (const auto& [name, arguments, call] : kScalarFunctions) {
    const int code = sqlite3_create_function(connection, name, arguments, kFlags,
                                             const_cast<char*>(name), call, nullptr, nullptr);
    if (code != SQLITE_OK) return code;
  }
  for (const auto& [name, compare] : kCollations) {
    const int code = sqlite3_create_collation(connection, name, SQLITE_UTF8, nullptr, compare);
    if (code != SQLITE_OK) return code;
  }
  return sqlite3_create_window_function(
      connection, kSumName, 1, kFlags, const_cast<char*>(kSumName), ChangeSum<&DecimalSum::Add>,
      FinishSum, AnswerSum, ChangeSum<&DecimalSum::Remove>, nullptr);
}

bool IsExactFunction(std::string_view name) {
  return HasEntry(kScalarFunctions, name) || absl::EqualsIgnoreCase(name, kSumName);
}

bool IsExactCollation(std::string_view name) { return HasEntry(kCollations, name); }

bool MayNameExactSql(std::string_view sql) {
  const std::string text = absl::AsciiStrToLower(sql);
  const auto occurs = [&](const auto& entry) { return text.contains(entry.name); };
  return std::ranges::any_of(kCollations, occurs) ||
         std::ranges::any_of(kScalarFunctions, occurs) || text.contains(kSumName);
}

}  // namespace inkwell::storage

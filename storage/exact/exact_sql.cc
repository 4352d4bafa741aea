#include "storage/exact/exact_sql.h"

#include <sqlite3.h>

#include <algorithm>

#include "storage/exact/decimal_functions.h"
#include "storage/exact/deviation.h"
#include "storage/exact/instant_functions.h"
#include "storage/scalars/time.h"

namespace inkwell::storage {
namespace {

int CompareInstants(const Instant& a, const Instant& b) {
  return (a.utc_ticks > b.utc_ticks) - (a.utc_ticks < b.utc_ticks);
}

// A collation cannot fail, so malformed text comes after all the rest, in the order of its bytes.
// Indexes are stored in this order, so it must never change.
template <auto kRead, auto kCompare>
int Collate(void*, int a_size, const void* a_data, int b_size, const void* b_data) {
  const std::string_view a_text(static_cast<const char*>(a_data), a_size);
  const std::string_view b_text(static_cast<const char*>(b_data), b_size);
  if (a_text == b_text) return 0;
  const auto a = kRead(a_text);
  const auto b = kRead(b_text);
  if (a && b) return kCompare(*a, *b);
  if (a || b) return a ? -1 : 1;
  return a_text.compare(b_text);
}

enum class Use {
  kAnywhere,
  kShared,
  kNotInIndexes,  // The rules of time zones change.
};

struct ExactFunction {
  const char* name;
  int least_arguments;
  int most_arguments;
  ExactKind result;
  Use use;
  void (*call)(sqlite3_context*, int, Arguments);
  const WindowFunction* window;
};

struct ExactCollation {
  const char* name;
  ExactKind kind;
  Use use;
};

constexpr ExactFunction kExactFunctions[] = {
    {"decimal_add", 2, 2, ExactKind::kDecimal, Use::kShared, DecimalAdd},
    {"decimal_sub", 2, 2, ExactKind::kDecimal, Use::kShared, DecimalSub},
    {"decimal_mul", 2, 2, ExactKind::kDecimal, Use::kShared, DecimalMul},
    {"decimal_cmp", 2, 2, ExactKind::kNone, Use::kShared, DecimalCmp},
    {"decimal_sum", 1, 1, ExactKind::kDecimal, Use::kShared, nullptr, &kDecimalSumOrMean},
    {"exact_decimal_add", 2, 2, ExactKind::kDecimal, Use::kAnywhere, DecimalAdd},
    {"exact_decimal_sub", 2, 2, ExactKind::kDecimal, Use::kAnywhere, DecimalSub},
    {"exact_decimal_mul", 2, 2, ExactKind::kDecimal, Use::kAnywhere, DecimalMul},
    {"exact_decimal_cmp", 2, 2, ExactKind::kNone, Use::kAnywhere, DecimalCmp},
    {"exact_decimal_sum", 1, 1, ExactKind::kDecimal, Use::kAnywhere, nullptr, &kDecimalSumOrMean},
    {"decimal_div", 3, 4, ExactKind::kDecimal, Use::kAnywhere, DecimalDiv},
    {"decimal_round", 1, 3, ExactKind::kDecimal, Use::kAnywhere, DecimalRound},
    {"decimal_abs", 1, 1, ExactKind::kDecimal, Use::kAnywhere, DecimalAbs},
    {"decimal_avg", 2, 3, ExactKind::kDecimal, Use::kAnywhere, nullptr, &kDecimalSumOrMean},
    {"stddev", 1, 1, ExactKind::kNone, Use::kShared, nullptr, &kStandardDeviation},
    {"exact_stddev", 1, 1, ExactKind::kNone, Use::kAnywhere, nullptr, &kStandardDeviation},
    {"instant_ticks", 1, 1, ExactKind::kNone, Use::kAnywhere, InstantTicks},
    {"instant_trunc", 3, 3, ExactKind::kInstant, Use::kNotInIndexes, InstantTrunc},
    {"instant_date", 2, 2, ExactKind::kDate, Use::kNotInIndexes, InstantDate},
};

constexpr ExactCollation kExactCollations[] = {
    {kExactDecimal, ExactKind::kDecimal, Use::kAnywhere},
    {kExactInstant, ExactKind::kInstant, Use::kAnywhere},
    {"decimal", ExactKind::kDecimal, Use::kShared},
    {"instant", ExactKind::kInstant, Use::kShared},
};

template <typename Entry, size_t kSize>
const Entry* FindByName(const Entry (&entries)[kSize], std::string_view name) {
  const Entry* const found = std::ranges::find_if(entries, [&](const Entry& entry) {
    return std::string_view(entry.name).size() == name.size() &&
           sqlite3_strnicmp(entry.name, name.data(), static_cast<int>(name.size())) == 0;
  });
  return found == std::end(entries) ? nullptr : found;
}

// Not SQLITE_DIRECTONLY, with which SQLite cannot read a schema in which another program has used a
// function of the same name. GuardSchemaChange keeps the shared ones out of the schema.
int AddFunction(sqlite3* connection, const ExactFunction& function) {
  const int flags = SQLITE_UTF8 | SQLITE_INNOCUOUS |
                    (function.use == Use::kNotInIndexes ? 0 : SQLITE_DETERMINISTIC);
  void* const name = const_cast<char*>(function.name);
  int code = SQLITE_OK;
  for (int count = function.least_arguments; code == SQLITE_OK && count <= function.most_arguments;
       ++count) {
    const WindowFunction* const window = function.window;
    code = window == nullptr ? sqlite3_create_function(connection, function.name, count, flags,
                                                       name, function.call, nullptr, nullptr)
                             : sqlite3_create_window_function(
                                   connection, function.name, count, flags, name, window->add,
                                   window->finish, window->answer, window->remove, nullptr);
  }
  return code;
}

}  // namespace

int AddExactSql(sqlite3* connection, ExactNames names) {
  const auto wanted = [names](Use use) { return names == ExactNames::kAll || use != Use::kShared; };
  int code = SQLITE_OK;
  for (const ExactFunction& function : kExactFunctions) {
    if (code == SQLITE_OK && wanted(function.use)) code = AddFunction(connection, function);
  }
  for (const auto& [name, kind, use] : kExactCollations) {
    if (code != SQLITE_OK || !wanted(use)) continue;
    code = sqlite3_create_collation(connection, name, SQLITE_UTF8, nullptr,
                                    kind == ExactKind::kDecimal
                                        ? Collate<DecimalText::Split, DecimalText::Compare>
                                        : Collate<Instant::ReadInSql, CompareInstants>);
  }
  return code;
}

ExactKind ResultOfFunction(std::string_view name) {
  const ExactFunction* const function = FindByName(kExactFunctions, name);
  return function != nullptr ? function->result : ExactKind::kNone;
}

ExactKind KindOfCollation(std::string_view name) {
  const ExactCollation* const collation = FindByName(kExactCollations, name);
  return collation != nullptr ? collation->kind : ExactKind::kNone;
}

bool IsSharedFunction(std::string_view name) {
  const ExactFunction* const function = FindByName(kExactFunctions, name);
  return function != nullptr && function->use == Use::kShared;
}

bool IsSharedCollation(std::string_view name) {
  const ExactCollation* const collation = FindByName(kExactCollations, name);
  return collation != nullptr && collation->use == Use::kShared;
}

}  // namespace inkwell::storage

#include "storage/exact/decimal_functions.h"

#include <span>
#include <utility>

#include "storage/exact/arithmetic.h"

namespace inkwell::storage {
namespace {

constexpr std::pair<const char*, Rounding> kRoundings[] = {
    {"half_up", Rounding::kHalfUp},     {"half_even", Rounding::kHalfEven},
    {"half_down", Rounding::kHalfDown}, {"up", Rounding::kUp},
    {"down", Rounding::kDown},          {"ceiling", Rounding::kCeiling},
    {"floor", Rounding::kFloor}};

void AnswerWith(sqlite3_context* context, int order) { sqlite3_result_int(context, order); }

void AnswerWith(sqlite3_context* context, const Outcome<Decimal>& decimal) {
  if (!decimal) return FailFunction(context, decimal.error());
  Decimal::Buffer buffer;
  AnswerText(context, decimal->Write(buffer).data());
}

// From a number of digits, and perhaps the name of a mode. Nothing if the statement has failed.
std::optional<Precision> PrecisionArguments(sqlite3_context* context,
                                            std::span<sqlite3_value*> arguments) {
  if (arguments.empty()) return Precision();
  const bool is_integer = sqlite3_value_type(arguments[0]) == SQLITE_INTEGER;
  const int64_t digits = sqlite3_value_int64(arguments[0]);
  if (!is_integer || digits < -Decimal::kMaxScale || digits > Decimal::kMaxScale) {
    RefuseValue(context, arguments[0], "the digits are an INTEGER from -28 to 28");
    return std::nullopt;
  }
  if (arguments.size() == 1) return Precision{static_cast<int>(digits)};
  for (const auto& [name, rounding] : kRoundings) {
    if (sqlite3_stricmp(TextOf(arguments[1]).data(), name) == 0) {
      return Precision{static_cast<int>(digits), rounding};
    }
  }
  RefuseValue(context, arguments[1],
              "the modes are half_up, half_even, half_down, up, down, ceiling and floor");
  return std::nullopt;
}

// As DecimalArgument, for the functions that run once for each of many rows.
[[gnu::always_inline]] inline bool ReadArgument(sqlite3_context* context, sqlite3_value* value,
                                                Decimal& decimal) {
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_TEXT && decimal.ReadIfShort(TextOf(value))) return true;
  if (const int64_t whole = type == SQLITE_INTEGER ? sqlite3_value_int64(value) : -1; whole >= 0) {
    decimal.coefficient = whole;
    return true;
  }
  const std::optional<Decimal> other = DecimalArgument(context, value);
  if (other) decimal = *other;
  return other.has_value();
}

template <auto kOperation>
[[gnu::flatten]] void OfTwoDecimals(sqlite3_context* context, Arguments arguments) {
  if (AnyIsNull(2, arguments)) return;
  Decimal a;
  Decimal b;
  if (ReadArgument(context, arguments[0], a) && ReadArgument(context, arguments[1], b)) {
    AnswerWith(context, kOperation(a, b));
  }
}

// The arguments from `first_of_precision` on say how to round.
void AnswerQuotient(sqlite3_context* context, std::span<sqlite3_value*> arguments,
                    size_t first_of_precision) {
  if (AnyIsNull(static_cast<int>(arguments.size()), arguments.data())) return;
  const std::optional<Decimal> a = DecimalArgument(context, arguments[0]);
  if (!a) return;
  const std::optional<Decimal> b =
      first_of_precision == 1 ? Decimal{.coefficient = 1} : DecimalArgument(context, arguments[1]);
  if (!b) return;
  if (const auto precision = PrecisionArguments(context, arguments.subspan(first_of_precision))) {
    AnswerWith(context, DivideDecimals(*a, *b, *precision));
  }
}

class SumOrMean {
 public:
  [[gnu::flatten]] void Change(sqlite3_context* context, int count, Arguments arguments,
                               int times) {
    Decimal term;
    if (!ReadArgument(context, arguments[0], term)) return;
    sum_.Count(term, times);
    if (count == 1 || times < 0) return;
    precision_ = PrecisionArguments(context, std::span(arguments, count).subspan(1));
  }

  void Answer(sqlite3_context* context) const {
    if (!sum_.empty()) AnswerWith(context, precision_ ? sum_.Mean(*precision_) : sum_.Total());
  }

 private:
  DecimalSum sum_;
  std::optional<Precision> precision_;
};

}  // namespace

[[gnu::noinline]] std::optional<Decimal> DecimalArgument(sqlite3_context* context,
                                                         sqlite3_value* value) {
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_INTEGER) {
    const absl::int128 whole = sqlite3_value_int64(value);
    return Decimal{whole < 0, static_cast<absl::uint128>(whole < 0 ? -whole : whole)};
  }
  if (type != SQLITE_TEXT) {
    RefuseValue(context, value, "a decimal is TEXT or INTEGER; write a fraction in quotes");
    return std::nullopt;
  }
  const Outcome<Decimal> decimal = Decimal::Read(TextOf(value));
  if (decimal) return *decimal;
  RefuseValue(context, value, decimal.error());
  return std::nullopt;
}

void DecimalAdd(sqlite3_context* context, int /*count*/, Arguments arguments) {
  OfTwoDecimals<AddDecimals>(context, arguments);
}

void DecimalSub(sqlite3_context* context, int /*count*/, Arguments arguments) {
  OfTwoDecimals<SubtractDecimals>(context, arguments);
}

void DecimalMul(sqlite3_context* context, int /*count*/, Arguments arguments) {
  OfTwoDecimals<MultiplyDecimals>(context, arguments);
}

void DecimalCmp(sqlite3_context* context, int /*count*/, Arguments arguments) {
  OfTwoDecimals<CompareDecimals>(context, arguments);
}

void DecimalDiv(sqlite3_context* context, int count, Arguments arguments) {
  AnswerQuotient(context, std::span(arguments, count), 2);
}

void DecimalRound(sqlite3_context* context, int count, Arguments arguments) {
  AnswerQuotient(context, std::span(arguments, count), 1);
}

void DecimalAbs(sqlite3_context* context, int /*count*/, Arguments arguments) {
  if (IsNull(arguments[0])) return;
  if (const std::optional<Decimal> x = DecimalArgument(context, arguments[0])) {
    AnswerWith(context, Decimal{false, x->coefficient, x->scale});
  }
}

const WindowFunction kDecimalSumOrMean = WindowFunctionOf<SumOrMean>();

}  // namespace inkwell::storage

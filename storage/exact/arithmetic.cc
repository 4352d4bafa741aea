#include "storage/exact/arithmetic.h"

#include <algorithm>
#include <bit>
#include <boost/multiprecision/cpp_int.hpp>
#include <utility>

namespace inkwell::storage {
namespace {

// Most work fits Narrow. Wide holds even 2^63 terms of 96 bits, each times 10^84.
using Narrow = __int128;
using Wide = boost::multiprecision::int512_t;

constexpr auto kPowersOfTen = [] {
  std::array<Narrow, Decimal::kMaxScale + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

// Whether two of these can be multiplied, and two such products added, within Narrow.
bool IsSmall(Narrow magnitude) { return magnitude <= INT64_MAX; }

Narrow Magnitude(const Decimal& decimal) { return static_cast<Narrow>(decimal.coefficient); }
Narrow Signed(const Decimal& decimal) {
  return decimal.negative ? -Magnitude(decimal) : Magnitude(decimal);
}

// The decimal that is `units` divided by ten to the power of `scale`.
template <typename Integer>
Outcome<Decimal> Fit(Integer units, int scale) {
  const bool negative = units < 0;
  if (negative) units = -units;
  const Integer largest = static_cast<Narrow>(Decimal::kMaxCoefficient);
  for (; units > largest || scale > Decimal::kMaxScale; units /= 10, --scale) {
    if (scale == 0 || units % 10 != 0) {
      return std::unexpected(
          "the exact result does not fit a decimal's 96 bits and 28 fraction digits");
    }
  }
  return Decimal{negative, static_cast<Narrow>(units), scale};
}

// Calls `use` with both as integers of one scale, and with that scale.
template <typename Use>
auto Aligned(const Decimal& a, const Decimal& b, Use use) {
  if (a.scale == b.scale) return use(Signed(a), Signed(b), a.scale);
  const int scale = std::max(a.scale, b.scale);
  const Narrow a_factor = kPowersOfTen[scale - a.scale];
  const Narrow b_factor = kPowersOfTen[scale - b.scale];
  if (IsSmall(Magnitude(a) | Magnitude(b) | a_factor | b_factor)) {
    return use(Signed(a) * a_factor, Signed(b) * b_factor, scale);
  }
  return use(Wide(Signed(a)) * a_factor, Wide(Signed(b)) * b_factor, scale);
}

// Whether a quotient that was cut towards zero goes one further from it. `half` is -1, 0 or 1 as
// what was cut off is less than, just or more than a half.
bool RoundsAway(Rounding rounding, int half, bool negative, bool odd) {
  switch (rounding) {
    case Rounding::kHalfUp:
      return half >= 0;
    case Rounding::kHalfEven:
      return half > 0 || (half == 0 && odd);
    case Rounding::kHalfDown:
      return half > 0;
    case Rounding::kUp:
      return true;
    case Rounding::kDown:
      return false;
    case Rounding::kCeiling:
      return !negative;
    case Rounding::kFloor:
      return negative;
  }
  return false;
}

template <typename Integer>
Integer RoundedQuotient(Integer dividend, Integer divisor, Rounding rounding) {
  const bool negative = (dividend < 0) != (divisor < 0);
  if (dividend < 0) dividend = -dividend;
  if (divisor < 0) divisor = -divisor;
  Integer quotient = dividend / divisor;
  const Integer twice_the_rest = 2 * (dividend - quotient * divisor);
  const int half = (twice_the_rest > divisor) - (twice_the_rest < divisor);
  if (twice_the_rest != 0 && RoundsAway(rounding, half, negative, (quotient & 1) != 0)) ++quotient;
  return negative ? -quotient : quotient;
}

Wide WidePowerOfTen(int exponent) {
  return Wide(kPowersOfTen[exponent / 2]) * kPowersOfTen[exponent - exponent / 2];
}

// `dividend` has `scale` more fraction digits than `divisor`.
template <typename Integer>
Outcome<Decimal> Divide(const Integer& dividend, Narrow divisor, int scale, Precision precision) {
  constexpr int kDigitsOfSmall = 18;
  const int up = std::max(precision.digits - scale, 0);
  const int down = std::max(scale - precision.digits, 0);
  if constexpr (std::is_same_v<Integer, Narrow>) {
    if (IsSmall(std::max({dividend, -dividend, divisor, -divisor})) &&
        up + down <= kDigitsOfSmall && precision.digits >= 0) {
      return Fit(RoundedQuotient(dividend * kPowersOfTen[up], divisor * kPowersOfTen[down],
                                 precision.rounding),
                 precision.digits);
    }
  }
  const Wide quotient = RoundedQuotient<Wide>(dividend * WidePowerOfTen(up),
                                              divisor * WidePowerOfTen(down), precision.rounding);
  return Fit<Wide>(quotient * kPowersOfTen[std::max(-precision.digits, 0)],
                   std::max(precision.digits, 0));
}

}  // namespace

Outcome<Decimal> AddDecimals(const Decimal& a, const Decimal& b) {
  return Aligned(a, b, [](const auto& x, const auto& y, int scale) { return Fit(x + y, scale); });
}

Outcome<Decimal> SubtractDecimals(const Decimal& a, const Decimal& b) {
  return AddDecimals(a, {!b.negative, b.coefficient, b.scale});
}

Outcome<Decimal> MultiplyDecimals(const Decimal& a, const Decimal& b) {
  const int scale = a.scale + b.scale;
  if (IsSmall(Magnitude(a) | Magnitude(b))) return Fit(Signed(a) * Signed(b), scale);
  return Fit(Wide(Signed(a)) * Signed(b), scale);
}

Outcome<Decimal> DivideDecimals(const Decimal& a, const Decimal& b, Precision precision) {
  if (b.coefficient == 0) return std::unexpected("division by zero");
  return Divide(Signed(a), Signed(b), a.scale - b.scale, precision);
}

int CompareDecimals(const Decimal& a, const Decimal& b) {
  return Aligned(a, b, [](const auto& x, const auto& y, int) { return (x > y) - (x < y); });
}

// Calls `use` with the total as an integer, and its scale.
template <typename Use>
Outcome<Decimal> DecimalSum::WithTotal(Use use) const {
  const auto add_up = [&]<typename Integer>(Integer total) {
    int total_scale = 0;
    for (uint32_t scales = scales_ever_used_; scales != 0; scales &= scales - 1) {
      const int scale = std::countr_zero(scales);
      const OfOneScale& sum = by_scale_[scale];
      if (sum.terms == 0) continue;
      total *= kPowersOfTen[scale - std::exchange(total_scale, scale)];
      total += Integer(static_cast<Narrow>(sum.upper)) * (Narrow{1} << 64);
      total += static_cast<Narrow>(sum.lower);
    }
    return use(total, total_scale);
  };
  constexpr int kScalesOfSmall = 18;
  bool small = scales_ever_used_ >> kScalesOfSmall == 0;
  for (uint32_t scales = scales_ever_used_; scales != 0; scales &= scales - 1) {
    const OfOneScale& sum = by_scale_[std::countr_zero(scales)];
    small &= sum.upper == 0 && IsSmall(static_cast<Narrow>(std::max(sum.lower, -sum.lower)));
  }
  return small ? add_up(Narrow{0}) : add_up(Wide(0));
}

Outcome<Decimal> DecimalSum::Total() const {
  return WithTotal([](const auto& total, int scale) { return Fit(total, scale); });
}

Outcome<Decimal> DecimalSum::Mean(Precision precision) const {
  return WithTotal(
      [&](const auto& total, int scale) { return Divide(total, terms_, scale, precision); });
}

}  // namespace inkwell::storage

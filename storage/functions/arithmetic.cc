#include "storage/functions/arithmetic.h"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>

#include "storage/errors.h"

namespace inkwell::storage {
namespace {

// Most work fits Narrow. Wide holds even 2^63 terms of 96 bits, each times 10^28.
using Narrow = __int128;
using Wide = boost::multiprecision::int256_t;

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
absl::StatusOr<Decimal> Fit(Integer units, int scale) {
  const bool negative = units < 0;
  if (negative) units = -units;
  const Integer largest = static_cast<Narrow>(Decimal::kMaxCoefficient);
  for (; units > largest || scale > Decimal::kMaxScale; units /= 10, --scale) {
    if (scale == 0 || units % 10 != 0) {
      return kInvalidValue("the exact result does not fit a decimal's 96 bits and ",
                           Decimal::kMaxScale, " fraction digits");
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

}  // namespace

absl::StatusOr<Decimal> AddDecimals(const Decimal& a, const Decimal& b) {
  return Aligned(a, b, [](const auto& x, const auto& y, int scale) { return Fit(x + y, scale); });
}

absl::StatusOr<Decimal> SubtractDecimals(const Decimal& a, const Decimal& b) {
  return AddDecimals(a, {!b.negative, b.coefficient, b.scale});
}

absl::StatusOr<Decimal> MultiplyDecimals(const Decimal& a, const Decimal& b) {
  const int scale = a.scale + b.scale;
  if (IsSmall(Magnitude(a) | Magnitude(b))) return Fit(Signed(a) * Signed(b), scale);
  return Fit(Wide(Signed(a)) * Signed(b), scale);
}

int CompareDecimals(const Decimal& a, const Decimal& b) {
  return Aligned(a, b, [](const auto& x, const auto& y, int) { return (x > y) - (x < y); });
}

void DecimalSum::Add(const Decimal& term) { Count(term, 1); }
void DecimalSum::Remove(const Decimal& term) { Count(term, -1); }

void DecimalSum::Count(const Decimal& term, int times) {
  OfOneScale& sum = by_scale_[term.scale];
  const absl::int128 factor = term.negative ? -times : times;
  sum.upper += factor * absl::Uint128High64(term.coefficient);
  sum.lower += factor * absl::Uint128Low64(term.coefficient);
  sum.terms += times;
  terms_ += times;
}

absl::StatusOr<Decimal> DecimalSum::Total() const {
  Wide total = 0;
  int total_scale = 0;
  for (int scale = 0; scale <= Decimal::kMaxScale; ++scale) {
    const OfOneScale& sum = by_scale_[scale];
    if (sum.terms == 0) continue;
    total *= kPowersOfTen[scale - total_scale];
    total += Wide(static_cast<Narrow>(sum.upper)) * (Narrow{1} << 64);
    total += static_cast<Narrow>(sum.lower);
    total_scale = scale;
  }
  return Fit(total, total_scale);
}

}  // namespace inkwell::storage

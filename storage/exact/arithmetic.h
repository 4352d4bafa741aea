// Exact arithmetic. A result loses trailing zeros if it must in order to fit a Decimal, and is
// otherwise refused. Only what takes a number of digits rounds.
#pragma once

#include <absl/numeric/int128.h>

#include <array>
#include <cstdint>

#include "storage/scalars/decimal.h"

namespace inkwell::storage {

enum class Rounding { kHalfUp, kHalfEven, kHalfDown, kUp, kDown, kCeiling, kFloor };

struct Precision {
  int digits = 0;  // After the point; from -28 to 28.
  Rounding rounding = Rounding::kHalfUp;
};

// These keep the larger scale.
Outcome<Decimal> AddDecimals(const Decimal& a, const Decimal& b);
Outcome<Decimal> SubtractDecimals(const Decimal& a, const Decimal& b);
// The scales add up.
Outcome<Decimal> MultiplyDecimals(const Decimal& a, const Decimal& b);
// The true quotient is rounded once.
Outcome<Decimal> DivideDecimals(const Decimal& a, const Decimal& b, Precision precision);
// -1, 0 or 1, by value.
int CompareDecimals(const Decimal& a, const Decimal& b);

// Only the result has to fit, and it depends only on the terms that are in the sum now.
class DecimalSum {
 public:
  // Adds the term if `times` is 1, and takes back one that was added if it is -1.
  void Count(const Decimal& term, int times) {
    OfOneScale& sum = by_scale_[term.scale];
    const absl::int128 lower = absl::Uint128Low64(term.coefficient);
    const auto upper = static_cast<int64_t>(absl::Uint128High64(term.coefficient));
    const bool adds = term.negative == (times < 0);
    sum.lower += adds ? lower : -lower;
    sum.upper += adds ? upper : -upper;
    sum.terms += times;
    terms_ += times;
    scales_ever_used_ |= 1U << term.scale;
  }

  bool empty() const { return terms_ == 0; }
  // Has the largest scale of any term.
  Outcome<Decimal> Total() const;
  Outcome<Decimal> Mean(Precision precision) const;

 private:
  // The upper and lower 64 bits of the coefficients are summed apart, so neither can overflow.
  struct OfOneScale {
    absl::int128 upper = 0;
    absl::int128 lower = 0;
    int64_t terms = 0;
  };

  template <typename Use>
  Outcome<Decimal> WithTotal(Use use) const;

  std::array<OfOneScale, Decimal::kMaxScale + 1> by_scale_;
  uint32_t scales_ever_used_ = 0;
  int64_t terms_ = 0;
};

}  // namespace inkwell::storage

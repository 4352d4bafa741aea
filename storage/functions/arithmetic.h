// Exact arithmetic. A result loses trailing zeros if it must in order to fit a Decimal, and is
// otherwise refused with kInvalidValue: nothing is rounded.
#pragma once

#include <absl/numeric/int128.h>
#include <absl/status/statusor.h>

#include <array>
#include <cstdint>

#include "storage/scalars/decimal.h"

namespace inkwell::storage {

// These keep the larger scale.
absl::StatusOr<Decimal> AddDecimals(const Decimal& a, const Decimal& b);
absl::StatusOr<Decimal> SubtractDecimals(const Decimal& a, const Decimal& b);
// The scales add up.
absl::StatusOr<Decimal> MultiplyDecimals(const Decimal& a, const Decimal& b);
// -1, 0 or 1, by value.
int CompareDecimals(const Decimal& a, const Decimal& b);

// Only the total has to fit, and it depends only on the terms that are in the sum now.
class DecimalSum {
 public:
  void Add(const Decimal& term);
  // Takes back a term that was added.
  void Remove(const Decimal& term);

  bool empty() const { return terms_ == 0; }
  // Has the largest scale of any term.
  absl::StatusOr<Decimal> Total() const;

 private:
  // The upper and lower 64 bits of the coefficients are summed apart, so neither can overflow.
  struct OfOneScale {
    absl::int128 upper = 0;
    absl::int128 lower = 0;
    int64_t terms = 0;
  };

  void Count(const Decimal& term, int times);

  std::array<OfOneScale, Decimal::kMaxScale + 1> by_scale_;
  int64_t terms_ = 0;
};

}  // namespace inkwell::storage

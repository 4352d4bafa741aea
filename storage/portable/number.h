#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "storage/scalars/decimal.h"

namespace inkwell::storage {

// A number in base ten, held exactly however many digits it has.
class ExactNumber {
 public:
  // -?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?, with an exponent that fits 32 bits.
  static std::optional<ExactNumber> Parse(std::string_view text);
  // The shortest number that reads back as the finite `value`.
  static ExactNumber Shortest(double value);

  // Nothing is rounded: these are empty unless the type holds this very number. A double counts as
  // holding its shortest form.
  std::optional<Decimal> AsDecimal() const;
  std::optional<double> AsDouble() const;

  std::string AsStoredDecimal() const;  // .NET's "G29".
  std::string AsStoredDouble() const;
  std::string AsCanonical() const;
  // Without an exponent, so only for numbers known to have a small one.
  std::string AsPlain() const;

  bool operator==(const ExactNumber&) const = default;

 private:
  std::string Mantissa() const;
  std::string AsDotNetScientific() const;

  bool negative_ = false;
  std::string digits_;    // Without leading or trailing zeros, so empty for zero.
  int64_t exponent_ = 0;  // The power of ten of the first digit.
};

// The whole of `text` as a number, or nothing if it is malformed or out of range.
std::optional<int64_t> ParseInt64(std::string_view text);
std::optional<double> ParseDouble(std::string_view text);

}  // namespace inkwell::storage

// Decimal arithmetic on strings of digits, which shares nothing with the daemon's.
#pragma once

#include <optional>
#include <string>

namespace inkwell::test {

// Of any size.
struct Schoolbook {
  static Schoolbook Of(std::string text);

  Schoolbook operator+(Schoolbook other) const;
  Schoolbook operator-(Schoolbook other) const;
  Schoolbook operator*(const Schoolbook& other) const;
  int sign() const;

  // Nothing if a decimal cannot hold it exactly.
  std::optional<std::string> Stored() const;

  bool negative = false;
  std::string digits;  // Without leading zeros, so empty for zero.
  size_t scale = 0;
};

}  // namespace inkwell::test

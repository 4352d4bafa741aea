#pragma once

#include <absl/numeric/int128.h>
#include <absl/status/statusor.h>

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "storage/scalars/outcome.h"

namespace inkwell::storage {

// The parts of -?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]{1,4})?, of any size.
struct DecimalText {
  static std::optional<DecimalText> Split(std::string_view text);

  // -1, 0 or 1, by value.
  static int Compare(const DecimalText& a, const DecimalText& b);

  bool negative = false;
  std::string_view whole;
  std::string_view fraction;
  std::optional<int> exponent;
  uint64_t digits = 0;  // All of them as one number, which may have wrapped.
};

// A .NET decimal: `coefficient` divided by ten to the power of `scale`. Parsing never rounds, and
// keeps the scale as written.
struct Decimal {
  static constexpr int kMaxScale = 28;
  static constexpr absl::uint128 kMaxCoefficient = absl::MakeUint128(UINT32_MAX, UINT64_MAX);
  using Buffer = std::array<char, 33>;

  // A DecimalText within the limits above.
  static Outcome<Decimal> Read(std::string_view text);
  // The same, failing with kInvalidValue.
  static absl::StatusOr<Decimal> Parse(std::string_view text);
  // The same, but for an exponent and a negative zero.
  static absl::StatusOr<Decimal> ParseStored(std::string_view text);
  // Reads only the commonest form, such as 123.45, and is inline so that a sum keeps each term in
  // registers. False says nothing about the text.
  bool ReadIfShort(std::string_view text);

  // Whether Write would give `text` again. False says nothing about a text that is not short.
  static bool IsShortAndStored(std::string_view text);

  // The value, if it is whole and in range.
  std::optional<int64_t> AsInt64() const;
  // The stored form: AsInt64() if there is one, and otherwise every digit of the scale. A NUL
  // follows it in `buffer`.
  std::string_view Write(Buffer& buffer) const;
  std::string ToString() const;

  bool negative = false;
  absl::uint128 coefficient = 0;
  int scale = 0;
};

inline bool Decimal::ReadIfShort(std::string_view text) {
  const bool minus = text.starts_with('-');
  text.remove_prefix(minus ? 1 : 0);
  if (text.size() > std::numeric_limits<uint64_t>::digits10) return false;
  uint64_t digits = 0;
  size_t point = text.size();
  for (size_t i = 0; i < text.size(); ++i) {
    if (const unsigned digit = text[i] - '0'; digit <= 9) {
      digits = digits * 10 + digit;
    } else if (text[i] == '.' && point == text.size()) {
      point = i;
    } else {
      return false;
    }
  }
  if (point == 0 || point + 1 == text.size() || (point > 1 && text[0] == '0')) return false;
  negative = minus;
  coefficient = digits;
  scale = point == text.size() ? 0 : static_cast<int>(text.size() - point - 1);
  return true;
}

inline bool Decimal::IsShortAndStored(std::string_view text) {
  Decimal decimal;
  if (!decimal.ReadIfShort(text)) return false;
  if (decimal.scale == 0) return !decimal.negative || decimal.coefficient != 0;
  return text[text.find_last_not_of('0')] != '.';
}

}  // namespace inkwell::storage

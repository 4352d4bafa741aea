#include "storage/scalars/decimal.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "storage/errors.h"

namespace inkwell::storage {
namespace {

constexpr size_t kDigitsIn64Bits = 19;

// Takes the digits from the front of `text` and appends them to `number`, which may wrap.
inline std::string_view TakeDigits(std::string_view& text, uint64_t& number) {
  size_t count = 0;
  uint64_t sum = number;  // The compiler must assume that `number` may be part of the text.
  for (; count < text.size() && absl::ascii_isdigit(text[count]); ++count) {
    sum = sum * 10 + (text[count] - '0');
  }
  number = sum;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

// Stops as soon as the number is too large.
absl::uint128 WideCoefficient(std::string_view whole, std::string_view fraction) {
  absl::uint128 number = 0;
  for (const std::string_view digits : {whole, fraction}) {
    for (const char digit : digits) {
      number = number * 10 + (digit - '0');
      if (number > Decimal::kMaxCoefficient) return number;
    }
  }
  return number;
}

template <typename Number>
std::optional<Number> WholeNumber(Number coefficient, int scale) {
  for (; scale > 0; --scale, coefficient /= 10) {
    if (coefficient % 10 != 0) return std::nullopt;
  }
  return coefficient;
}

}  // namespace

absl::StatusOr<Decimal> Decimal::Parse(std::string_view text) {
  uint64_t narrow = 0;
  const bool negative = absl::ConsumePrefix(&text, "-");
  const std::string_view whole = TakeDigits(text, narrow);
  const bool point = absl::ConsumePrefix(&text, ".");
  const std::string_view fraction = TakeDigits(text, narrow);
  if (!text.empty() || whole.empty() || (point && fraction.empty()) ||
      (whole.size() > 1 && whole[0] == '0')) {
    return kInvalidValue(
        "a decimal looks like -123.45, with no plus sign, exponent, blank or leading zero");
  }
  if (fraction.size() > kMaxScale) {
    return kInvalidValue("a decimal has at most ", kMaxScale, " fraction digits");
  }
  const absl::uint128 coefficient =
      whole.size() + fraction.size() <= kDigitsIn64Bits ? narrow : WideCoefficient(whole, fraction);
  if (coefficient > kMaxCoefficient) {
    return kInvalidValue("a decimal's digits, read as one number, are at most ", kMaxCoefficient);
  }
  return Decimal{negative, coefficient, static_cast<int>(fraction.size())};
}

[[gnu::flatten]] absl::StatusOr<Decimal> Decimal::ParseStored(std::string_view text) {
  absl::StatusOr<Decimal> decimal = Parse(text);
  if (decimal.ok() && decimal->negative && decimal->coefficient == 0) {
    decimal = kInvalidValue("a stored decimal is never a negative zero");
  }
  return decimal;
}

std::optional<int64_t> Decimal::AsInt64() const {
  std::optional<absl::uint128> whole;
  if (absl::Uint128High64(coefficient) == 0) {
    whole = WholeNumber(absl::Uint128Low64(coefficient), scale);
  } else {
    whole = WholeNumber(coefficient, scale);
  }
  if (!whole || *whole > uint64_t{INT64_MAX} + (negative ? 1 : 0)) return std::nullopt;
  const uint64_t magnitude = absl::Uint128Low64(*whole);
  return static_cast<int64_t>(negative ? 0 - magnitude : magnitude);
}

std::string Decimal::ToString() const {
  if (const std::optional<int64_t> whole = AsInt64()) return absl::StrCat(*whole);
  std::string text = absl::Uint128High64(coefficient) == 0
                         ? absl::StrCat(absl::Uint128Low64(coefficient))
                         : absl::StrCat(coefficient);
  const size_t places = scale;
  if (text.size() <= places) text.insert(0, places + 1 - text.size(), '0');
  if (places > 0) text.insert(text.size() - places, 1, '.');
  if (negative) text.insert(0, 1, '-');
  return text;
}

}  // namespace inkwell::storage

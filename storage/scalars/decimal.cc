#include "storage/scalars/decimal.h"

#include <algorithm>
#include <tuple>

namespace inkwell::storage {
namespace {

constexpr size_t kDigitsIn64Bits = 19;
constexpr size_t kMaxExponentDigits = 4;
constexpr char kTooManyDigits[] =
    "a decimal's digits, read as one number, are at most 79228162514264337593543950335";

inline bool TakeSymbol(std::string_view& text, char symbol) {
  if (!text.starts_with(symbol)) return false;
  text.remove_prefix(1);
  return true;
}

// Takes the digits from the front of `text` and appends them to `number`, which may wrap.
inline std::string_view TakeDigits(std::string_view& text, uint64_t& number) {
  size_t count = 0;
  uint64_t sum = number;  // The compiler must assume that `number` may be part of the text.
  for (; count < text.size() && text[count] >= '0' && text[count] <= '9'; ++count) {
    sum = sum * 10 + (text[count] - '0');
  }
  number = sum;
  const std::string_view digits(text.data(), count);
  text.remove_prefix(count);
  return digits;
}

[[gnu::noinline]] std::optional<int> ExponentOf(std::string_view text) {
  if (!TakeSymbol(text, 'e') && !TakeSymbol(text, 'E')) return std::nullopt;
  const bool negative = TakeSymbol(text, '-');
  if (!negative) TakeSymbol(text, '+');
  uint64_t magnitude = 0;
  const size_t digits = TakeDigits(text, magnitude).size();
  if (digits == 0 || digits > kMaxExponentDigits || !text.empty()) return std::nullopt;
  return static_cast<int>(magnitude) * (negative ? -1 : 1);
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

[[gnu::noinline]] Outcome<Decimal> ReadUnusual(const DecimalText& text) {
  absl::uint128 coefficient = WideCoefficient(text.whole, text.fraction);
  int64_t scale = std::ssize(text.fraction) - text.exponent.value_or(0);
  if (text.exponent && coefficient <= Decimal::kMaxCoefficient) {
    for (; scale < 0 && coefficient <= Decimal::kMaxCoefficient; ++scale) coefficient *= 10;
    for (; scale > Decimal::kMaxScale && coefficient % 10 == 0; --scale) coefficient /= 10;
  }
  if (scale > Decimal::kMaxScale)
    return std::unexpected("a decimal has at most 28 fraction digits");
  if (coefficient > Decimal::kMaxCoefficient) return std::unexpected(kTooManyDigits);
  return Decimal{text.negative, coefficient, static_cast<int>(scale)};
}

template <typename Number>
std::optional<Number> WholeNumber(Number coefficient, int scale) {
  for (; scale > 0; --scale, coefficient /= 10) {
    if (coefficient % 10 != 0) return std::nullopt;
  }
  return coefficient;
}

// Writes backwards from `end`, and gives the start.
template <typename Number>
char* WriteDigits(Number number, int scale, char* end) {
  for (int place = 0; number != 0 || place <= scale; ++place, number /= 10) {
    if (place == scale && scale > 0) *--end = '.';
    *--end = static_cast<char>('0' + static_cast<int>(number % 10));
  }
  return end;
}

bool HasOnlyZeros(std::string_view digits) { return digits.find_first_not_of('0') == digits.npos; }

// These two ignore the signs.
int ComparePlain(const DecimalText& a, const DecimalText& b) {
  if (a.whole.size() != b.whole.size()) return a.whole.size() < b.whole.size() ? -1 : 1;
  if (a.fraction.size() == b.fraction.size() &&
      a.whole.size() + a.fraction.size() <= kDigitsIn64Bits) {
    return (a.digits > b.digits) - (a.digits < b.digits);
  }
  const size_t common = std::min(a.fraction.size(), b.fraction.size());
  int order = a.whole.compare(b.whole);
  if (order == 0) order = a.fraction.substr(0, common).compare(b.fraction.substr(0, common));
  if (order != 0) return std::clamp(order, -1, 1);
  return HasOnlyZeros(b.fraction.substr(common)) - HasOnlyZeros(a.fraction.substr(common));
}

[[gnu::noinline]] int CompareWithExponents(const DecimalText& a, const DecimalText& b) {
  const auto key = [](const DecimalText& text) {
    std::string digits = std::string(text.whole).append(text.fraction);
    const size_t zeros = digits.find_first_not_of('0');
    if (zeros == digits.npos) return std::tuple(INT64_MIN, std::string());
    const int64_t places = std::ssize(text.whole) + text.exponent.value_or(0);
    return std::tuple(places - static_cast<int64_t>(zeros),
                      digits.substr(zeros, digits.find_last_not_of('0') + 1 - zeros));
  };
  const auto order = key(a) <=> key(b);
  return std::is_gt(order) - std::is_lt(order);
}

}  // namespace

[[gnu::flatten]] std::optional<DecimalText> DecimalText::Split(std::string_view text) {
  DecimalText parts;
  parts.negative = TakeSymbol(text, '-');
  parts.whole = TakeDigits(text, parts.digits);
  const bool point = TakeSymbol(text, '.');
  parts.fraction = TakeDigits(text, parts.digits);
  if (!text.empty()) parts.exponent = ExponentOf(text);
  if ((!text.empty() && !parts.exponent) || parts.whole.empty() ||
      (point && parts.fraction.empty()) || (parts.whole.size() > 1 && parts.whole[0] == '0')) {
    return std::nullopt;
  }
  return parts;
}

int DecimalText::Compare(const DecimalText& a, const DecimalText& b) {
  if (a.negative != b.negative) {
    const auto is_zero = [](const DecimalText& x) {
      return HasOnlyZeros(x.whole) && HasOnlyZeros(x.fraction);
    };
    return is_zero(a) && is_zero(b) ? 0 : b.negative - a.negative;
  }
  const int order = a.exponent || b.exponent ? CompareWithExponents(a, b) : ComparePlain(a, b);
  return a.negative ? -order : order;
}

[[gnu::flatten]] Outcome<Decimal> Decimal::Read(std::string_view text) {
  const std::optional<DecimalText> parts = DecimalText::Split(text);
  if (!parts) {
    return std::unexpected(
        "a decimal looks like -123.45 or 1E-8, with no plus sign, blank or leading zero");
  }
  if (parts->exponent || parts->whole.size() + parts->fraction.size() > kDigitsIn64Bits) {
    return ReadUnusual(*parts);
  }
  return Decimal{parts->negative, parts->digits, static_cast<int>(parts->fraction.size())};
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

std::string_view Decimal::Write(Buffer& buffer) const {
  char* const end = &buffer.back();
  *end = '\0';
  char* start = nullptr;
  if (const std::optional<int64_t> whole = AsInt64()) {
    const auto bits = static_cast<uint64_t>(*whole);
    start = WriteDigits(negative ? 0 - bits : bits, 0, end);
  } else if (absl::Uint128High64(coefficient) == 0) {
    start = WriteDigits(absl::Uint128Low64(coefficient), scale, end);
  } else {
    start = WriteDigits(coefficient, scale, end);
  }
  if (negative && coefficient != 0) *--start = '-';
  return {start, end};
}

std::string Decimal::ToString() const {
  Buffer buffer;
  return std::string(Write(buffer));
}

}  // namespace inkwell::storage

#include "storage/portable/number.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>

namespace inkwell::storage {
namespace {

template <typename Number>
std::optional<Number> ParseWhole(std::string_view text) {
  Number value{};
  const char* end = text.data() + text.size();
  const std::from_chars_result result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return value;
}

std::string_view ConsumeDigits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, absl::ascii_isdigit));
  text.remove_prefix(digits.size());
  return digits;
}

}  // namespace

std::optional<int64_t> ParseInt64(std::string_view text) { return ParseWhole<int64_t>(text); }
std::optional<double> ParseDouble(std::string_view text) { return ParseWhole<double>(text); }

std::optional<ExactNumber> ExactNumber::Parse(std::string_view text) {
  ExactNumber number;
  number.negative_ = absl::ConsumePrefix(&text, "-");
  const std::string_view whole = ConsumeDigits(text);
  const bool has_point = absl::ConsumePrefix(&text, ".");
  const std::string_view fraction = ConsumeDigits(text);
  if (whole.empty() || (has_point && fraction.empty())) return std::nullopt;

  int64_t exponent = 0;
  if (absl::ConsumePrefix(&text, "e") || absl::ConsumePrefix(&text, "E")) {
    const bool negative = !absl::ConsumePrefix(&text, "+") && absl::ConsumePrefix(&text, "-");
    const std::optional<int32_t> magnitude = ParseWhole<int32_t>(ConsumeDigits(text));
    if (!magnitude) return std::nullopt;
    exponent = negative ? -*magnitude : *magnitude;
  }
  if (!text.empty()) return std::nullopt;

  const std::string digits = absl::StrCat(whole, fraction);
  if (const size_t first = digits.find_first_not_of('0'); first != digits.npos) {
    number.digits_ = digits.substr(first, digits.find_last_not_of('0') + 1 - first);
    number.exponent_ = exponent + std::ssize(whole) - 1 - static_cast<int64_t>(first);
  }
  return number;
}

ExactNumber ExactNumber::Shortest(double value) {
  std::array<char, 32> text{};
  char* end = std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific).ptr;
  return *Parse({text.data(), end});
}

std::optional<Decimal> ExactNumber::AsDecimal() const {
  if (std::abs(exponent_) > Decimal::kMaxScale) return std::nullopt;
  const absl::StatusOr<Decimal> decimal = Decimal::Parse(AsPlain());
  return decimal.ok() ? std::optional(*decimal) : std::nullopt;
}

std::optional<double> ExactNumber::AsDouble() const {
  const std::optional<double> value = ParseDouble(AsStoredDouble());
  return value && Shortest(*value) == *this ? value : std::nullopt;
}

std::string ExactNumber::AsStoredDecimal() const {
  return exponent_ >= -4 ? AsPlain() : AsDotNetScientific();
}

std::string ExactNumber::AsStoredDouble() const {
  return exponent_ >= -4 && exponent_ <= 16 ? AsPlain() : AsDotNetScientific();
}

std::string ExactNumber::AsCanonical() const {
  if (digits_.empty()) return "0";
  return exponent_ >= -6 && exponent_ <= 20 ? AsPlain() : absl::StrCat(Mantissa(), "e", exponent_);
}

std::string ExactNumber::AsPlain() const {
  const std::string_view sign = negative_ ? "-" : "";
  if (exponent_ < 0) return absl::StrCat(sign, "0.", std::string(-exponent_ - 1, '0'), digits_);
  const size_t whole = exponent_ + 1;
  const std::string_view digits = digits_;
  if (digits.size() <= whole) {
    return absl::StrCat(sign, digits, std::string(whole - digits.size(), '0'));
  }
  return absl::StrCat(sign, digits.substr(0, whole), ".", digits.substr(whole));
}

std::string ExactNumber::Mantissa() const {
  const std::string_view digits = digits_;
  return absl::StrCat(negative_ ? "-" : "", digits.substr(0, 1), digits.size() > 1 ? "." : "",
                      digits.substr(1));
}

std::string ExactNumber::AsDotNetScientific() const {
  return absl::StrFormat("%sE%+03d", Mantissa(), exponent_);
}

}  // namespace inkwell::storage

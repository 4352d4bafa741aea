#include "tests/functions/schoolbook.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace inkwell::test {
namespace {

std::string Trimmed(std::string digits) { return digits.erase(0, digits.find_first_not_of('0')); }

bool Exceeds(const std::string& a, const std::string& b) {
  return a.size() != b.size() ? a.size() > b.size() : a > b;
}

// Columns count from the right.
int DigitAt(const std::string& digits, size_t column) {
  return column < digits.size() ? digits[digits.size() - 1 - column] - '0' : 0;
}

std::string Carried(const std::vector<int>& columns) {
  std::string digits;
  int carry = 0;
  for (const int column : columns) {
    const int digit = ((column + carry) % 10 + 10) % 10;
    carry = (column + carry - digit) / 10;
    digits.insert(0, 1, static_cast<char>('0' + digit));
  }
  return Trimmed(digits);
}

}  // namespace

Schoolbook Schoolbook::Of(std::string text) {
  const size_t point = text.find('.');
  const size_t scale = point == std::string::npos ? 0 : text.size() - point - 1;
  std::erase(text, '.');
  const bool negative = std::erase(text, '-') > 0;
  return {negative, Trimmed(text), scale};
}

Schoolbook Schoolbook::operator+(Schoolbook other) const {
  const size_t places = std::max(scale, other.scale);
  Schoolbook larger = *this;
  for (Schoolbook* each : {&larger, &other}) {
    each->digits = Trimmed(each->digits + std::string(places - each->scale, '0'));
  }
  if (Exceeds(other.digits, larger.digits)) std::swap(larger, other);
  const int direction = larger.negative == other.negative ? 1 : -1;
  std::vector<int> columns(larger.digits.size() + 1);
  for (size_t i = 0; i < columns.size(); ++i) {
    columns[i] = DigitAt(larger.digits, i) + direction * DigitAt(other.digits, i);
  }
  return {larger.negative, Carried(columns), places};
}

Schoolbook Schoolbook::operator-(Schoolbook other) const {
  other.negative = !other.negative;
  return *this + other;
}

Schoolbook Schoolbook::operator*(const Schoolbook& other) const {
  std::vector<int> columns(digits.size() + other.digits.size());
  for (size_t i = 0; i < digits.size(); ++i) {
    for (size_t j = 0; j < other.digits.size(); ++j) {
      columns[i + j] += DigitAt(digits, i) * DigitAt(other.digits, j);
    }
  }
  return {negative != other.negative, Carried(columns), scale + other.scale};
}

int Schoolbook::sign() const {
  if (digits.empty()) return 0;
  return negative ? -1 : 1;
}

std::optional<std::string> Schoolbook::Stored() const {
  if (digits.empty()) return "0";
  std::string text = digits;
  size_t places = scale;
  for (; places > 28 || Exceeds(text, "79228162514264337593543950335"); --places) {
    if (places == 0 || text.back() != '0') return std::nullopt;
    text.pop_back();
  }
  if (text.size() <= places) text.insert(0, places + 1 - text.size(), '0');
  const std::string whole = text.substr(0, text.size() - places);
  const std::string fraction = text.substr(whole.size());
  const bool is_int64 = Trimmed(fraction).empty() &&
                        !Exceeds(whole, negative ? "9223372036854775808" : "9223372036854775807");
  return (negative ? "-" : "") + whole + (is_int64 || places == 0 ? "" : "." + fraction);
}

}  // namespace inkwell::test

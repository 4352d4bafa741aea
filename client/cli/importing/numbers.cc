#include "client/cli/importing/numbers.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <vector>

namespace inkwell::cli {
namespace {

bool AllDigits(std::string_view text) { return std::ranges::all_of(text, absl::ascii_isdigit); }

// The last group has three digits, and those before it three, or in India two.
bool IsGrouped(std::string_view whole, char separator) {
  const std::vector<std::string_view> groups = absl::StrSplit(whole, separator);
  const size_t inner = groups.size() > 2 && groups[1].size() == 2 && separator == ',' ? 2 : 3;
  for (size_t i = 1; i < groups.size(); ++i) {
    if (groups[i].size() != (i + 1 == groups.size() ? 3 : inner)) return false;
  }
  return std::ranges::all_of(groups, AllDigits) && !groups[0].empty() && groups[0][0] != '0' &&
         groups[0].size() <= inner;
}

bool IsExponent(std::string_view text) {
  (void)(absl::ConsumePrefix(&text, "-") || absl::ConsumePrefix(&text, "+"));
  return !text.empty() && text.size() <= 3 && AllDigits(text);
}

}  // namespace

SpelledNumber SpelledNumber::Read(std::string_view text, char mark, bool point_may_group) {
  SpelledNumber number;
  std::string ascii;
  if (!std::ranges::all_of(text, absl::ascii_isascii)) {
    text = ascii = absl::StrReplaceAll(
        text,
        {{"\u2212", "-"}, {"\u00A0", " "}, {"\u202F", " "}, {"\u2009", " "}, {"\u2019", "'"}});
  }
  number.looks_like_code = absl::ConsumePrefix(&text, "+");
  const bool negative = !number.looks_like_code && absl::ConsumePrefix(&text, "-");
  const std::string_view exponent = text.substr(std::min(text.find_first_of("eE"), text.size()));
  number.has_exponent = !exponent.empty();
  if (number.has_exponent && !IsExponent(exponent.substr(1))) return {};
  text.remove_suffix(exponent.size());

  // The last point or comma is the decimal mark, unless it can only be, or is known to be, a
  // group's.
  size_t at = text.find_last_of(".,");
  if (at != text.npos && text[at] != mark && IsGrouped(text, text[at])) {
    const bool is_only = text.find(text[at]) == at;
    if (is_only && mark == 0 && (text[at] == ',' || point_may_group)) return {Is::kAmbiguous};
    if (!is_only || mark != 0) at = text.npos;
  } else if (at != text.npos) {
    number.shown_mark = text[at];
    if (mark != 0 && mark != text[at]) return {};
  }
  std::string_view whole = text.substr(0, at);
  const std::string_view fraction = at == text.npos ? "" : text.substr(at + 1);
  if (!AllDigits(fraction) || (whole.empty() && fraction.empty())) return {};

  std::string ungrouped;
  if (const auto* other = std::ranges::find_if_not(whole, absl::ascii_isdigit);
      other != whole.end()) {
    const char separator = number.grouped_by = *other;
    if (!std::string_view(".,' ").contains(separator) || separator == number.shown_mark ||
        !IsGrouped(whole, separator)) {
      return {};
    }
    whole = ungrouped = absl::StrReplaceAll(whole, {{std::string_view(other, 1), ""}});
  }
  number.looks_like_code |= whole.size() > 1 && whole[0] == '0';
  whole.remove_prefix(std::min(whole.find_first_not_of('0'), whole.size()));
  number.has_fraction = !fraction.empty();
  number.plain = absl::StrCat(negative ? "-" : "", whole.empty() ? "0" : whole,
                              number.has_fraction ? "." : "", fraction, exponent);
  number.is = Is::kNumber;
  return number;
}

}  // namespace inkwell::cli

#include "client/cli/importing/times.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_format.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>

#include "client/cli/text/text_input.h"

namespace inkwell::cli {
namespace {

constexpr std::array<std::string_view, 12> kMonths = {
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};

// A run of digits, or a month's name.
struct DatePart {
  int value = 0;
  size_t digits = 0;
};

std::string_view TakeWhile(std::string_view& text, bool (*wanted)(unsigned char)) {
  const std::string_view run =
      text.substr(0, std::ranges::find_if_not(text, wanted) - text.begin());
  text.remove_prefix(run.size());
  return run;
}

std::optional<int> TakeNumber(std::string_view& text, size_t least, size_t most) {
  int number = 0;
  size_t digits = 0;
  for (; digits < most && digits < text.size() && absl::ascii_isdigit(text[digits]); ++digits) {
    number = number * 10 + (text[digits] - '0');
  }
  text.remove_prefix(digits);
  return digits >= least ? std::optional(number) : std::nullopt;
}

std::optional<DatePart> TakeDatePart(std::string_view& text) {
  const size_t before = text.size();
  if (const auto number = TakeNumber(text, 1, 4)) return DatePart{*number, before - text.size()};
  const std::string_view word = TakeWhile(text, absl::ascii_isalpha);
  const auto* month = std::ranges::find_if(kMonths, [&](std::string_view name) {
    return word.size() >= 3 && absl::StartsWithIgnoreCase(name, word);
  });
  if (month == kMonths.end()) return std::nullopt;
  return DatePart{static_cast<int>(month - kMonths.begin()) + 1};
}

std::string_view TakeSeparator(std::string_view& text) {
  return TakeWhile(text, [](unsigned char c) { return std::string_view("-/., ").contains(c); });
}

bool TakeDate(std::string_view& text, DateOrder order, SpelledTime& time) {
  const std::optional<DatePart> first = TakeDatePart(text);
  const std::string_view separator = TakeSeparator(text);
  const std::optional<DatePart> second = TakeDatePart(text);
  const bool separated_alike = TakeSeparator(text) == separator;
  const std::optional<DatePart> third = TakeDatePart(text);
  if (!first || !second || !third || third->digits == 0 || separator.empty()) return false;
  const bool has_name = first->digits == 0 || second->digits == 0;
  if (!has_name && (!separated_alike || separator == " " || separator.contains(','))) return false;

  DatePart year = *third;
  DatePart month = *second;
  DatePart day = *first;
  if (first->digits == 4) {
    std::swap(year, day);
  } else if (first->digits == 0 || (!has_name && order == DateOrder::kMonthFirst)) {
    std::swap(month, day);
  } else if (!has_name && order == DateOrder::kUnknown && separator[0] != '.') {
    if (month.value > 12) std::swap(month, day);
    if (day.value <= 12 && day.value != month.value) {
      time.doubt = "could have the day or the month first; give --date-order dmy or mdy";
    }
  }
  if (year.digits == 2 && separator[0] != '.') {
    time.doubt = "has a year of two digits; save the file with all four";
  } else if (year.digits != 4 || year.value == 0) {
    return false;
  }
  time.civil = absl::CivilDay(year.value, month.value, day.value);
  return day.digits > 0 && time.civil.month() == month.value && time.civil.day() == day.value;
}

bool TakeWord(std::string_view& text, std::string_view word) {
  const std::string_view rest =
      absl::StripLeadingAsciiWhitespace(absl::StripPrefix(text, "\u202F"));
  if (!absl::StartsWithIgnoreCase(rest, word)) return false;
  text = rest.substr(word.size());
  return true;
}

bool TakeClock(std::string_view& text, SpelledTime& time) {
  std::optional<int> hour = TakeNumber(text, 1, 2);
  const auto minute = absl::ConsumePrefix(&text, ":") ? TakeNumber(text, 2, 2) : std::nullopt;
  const auto second = absl::ConsumePrefix(&text, ":") ? TakeNumber(text, 2, 2) : 0;
  if (!hour || !minute || !second || *hour > 23 || *minute > 59 || *second > 59) return false;
  if (const std::string_view from_point = text; TakeWord(text, ".") || TakeWord(text, ",")) {
    time.fraction = from_point.substr(0, TakeWhile(text, absl::ascii_isdigit).size() + 1);
    if (time.fraction.size() == 1 || absl::ascii_isspace(from_point[0])) return false;
  }
  if (const bool afternoon = TakeWord(text, "PM"); afternoon || TakeWord(text, "AM")) {
    if (*hour > 12) return false;
    hour = *hour % 12 + (afternoon ? 12 : 0);
  }
  time.civil += (*hour * 60 + *minute) * 60 + *second;
  return time.has_clock = true;
}

bool TakeOffset(std::string_view& text, SpelledTime& time) {
  if (TakeWord(text, "Z") || TakeWord(text, "UTC") || TakeWord(text, "GMT"))
    time.offset_minutes = 0;
  const bool behind = TakeWord(text, "-");
  if (!behind && !TakeWord(text, "+")) return true;
  const std::optional<int> hours = TakeNumber(text, 1, 2);
  absl::ConsumePrefix(&text, ":");
  const std::optional<int> minutes = text.empty() ? 0 : TakeNumber(text, 2, 2);
  time.offset_minutes = (hours.value_or(0) * 60 + minutes.value_or(0)) * (behind ? -1 : 1);
  return hours && minutes && *minutes < 60;
}

// `between` stands before the clock.
std::string TextOf(const SpelledTime& time, char between, std::optional<int> offset) {
  const absl::CivilSecond& at = time.civil;
  std::string text = absl::StrFormat("%04d-%02d-%02d%c%02d:%02d:%02d", at.year(), at.month(),
                                     at.day(), between, at.hour(), at.minute(), at.second());
  if (!time.fraction.empty()) absl::StrAppend(&text, ".", time.fraction.substr(1));
  if (offset) {
    absl::StrAppendFormat(&text, "%c%02d:%02d", *offset < 0 ? '-' : '+', std::abs(*offset) / 60,
                          std::abs(*offset) % 60);
  }
  return text;
}

}  // namespace

std::optional<SpelledTime> SpelledTime::Read(std::string_view text, DateOrder order) {
  SpelledTime time;
  if (!TakeDate(text, order, time)) return std::nullopt;
  if (text.empty()) return time;
  if (!absl::ConsumePrefix(&text, "T") && TakeSeparator(text).empty()) return std::nullopt;
  if (!TakeClock(text, time) || !TakeOffset(text, time) || !text.empty()) return std::nullopt;
  return time;
}

absl::StatusOr<std::string> SpelledTime::AsDate() const {
  if (doubt != nullptr) return kBadInput(doubt);
  if (civil != absl::CivilDay(civil) || fraction.find_first_not_of(".,0") != fraction.npos) {
    return kBadInput("has a time of day, and the column takes dates");
  }
  return TextOf(*this, ' ', std::nullopt).substr(0, 10);
}

absl::StatusOr<std::string> SpelledTime::AsInstant(
    const std::optional<absl::TimeZone>& zone) const {
  if (doubt != nullptr) return kBadInput(doubt);
  if (offset_minutes) return TextOf(*this, 'T', offset_minutes);
  if (!zone) {
    return kBadInput(
        "has no time zone; give one, as in --time-zone UTC or --time-zone Europe/Paris");
  }
  const absl::TimeZone::TimeInfo found = zone->At(civil);
  if (found.kind != absl::TimeZone::TimeInfo::UNIQUE) {
    return kBadInput(
        found.kind == absl::TimeZone::TimeInfo::SKIPPED ? "does not occur" : "occurs twice", " in ",
        zone->name(), ", where the clocks change; give it its offset");
  }
  const int offset = zone->At(found.pre).offset;
  if (offset % 60 != 0) return kBadInput("is from before its zone had an offset of whole minutes");
  return TextOf(*this, 'T', offset / 60);
}

absl::StatusOr<std::string> SpelledTime::AsLocalTime() const {
  if (doubt != nullptr) return kBadInput(doubt);
  return has_clock ? TextOf(*this, ' ', offset_minutes) : AsDate();
}

}  // namespace inkwell::cli

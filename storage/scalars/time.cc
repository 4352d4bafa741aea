#include "storage/scalars/time.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "storage/errors.h"

namespace inkwell::storage {
namespace {

using Ticks = std::chrono::duration<int64_t, std::ratio<1, Instant::kTicksPerSecond>>;

constexpr std::string_view kDateShape = "0000-00-00";
constexpr std::string_view kClockShape = "00:00:00";
constexpr size_t kFractionDigits = 7;
constexpr size_t kStoredInstantSize = 33;
constexpr int kMaxOffsetMinutes = 14 * 60;
constexpr std::chrono::sys_days kFirstDay = std::chrono::year(1) / 1 / 1;
constexpr Ticks kEndOfTime = std::chrono::sys_days(std::chrono::year(10'000) / 1 / 1) - kFirstDay;

// In `shape`, a 0 stands for any digit.
bool HasShape(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text, shape, [](char c, char wanted) {
    return wanted == '0' ? absl::ascii_isdigit(c) : c == wanted;
  });
}

int NumberAt(std::string_view text, size_t start, size_t digits) {
  int number = 0;
  for (size_t i = start; i < start + digits; ++i) number = number * 10 + (text[i] - '0');
  return number;
}

std::chrono::year_month_day InCalendar(const Date& date) {
  return std::chrono::year(date.year) / date.month / date.day;
}

absl::StatusOr<Ticks> TakeFraction(std::string_view& text) {
  if (!absl::ConsumePrefix(&text, ".")) return Ticks(0);
  const size_t digits = std::ranges::find_if_not(text, absl::ascii_isdigit) - text.begin();
  if (digits == 0 || digits > kFractionDigits) {
    return kInvalidValue("a fraction of a second has 1 to ", kFractionDigits, " digits");
  }
  Ticks fraction(NumberAt(text, 0, digits));
  for (size_t i = digits; i < kFractionDigits; ++i) fraction *= 10;
  text.remove_prefix(digits);
  return fraction;
}

absl::StatusOr<int> ParseOffset(std::string_view text) {
  if (text == "Z" || text == "z") return 0;
  if (!HasShape(text, "+00:00") && !HasShape(text, "-00:00")) {
    return kInvalidValue("a timestamp ends with an offset, such as Z or +01:00");
  }
  const int minute = NumberAt(text, 4, 2);
  const int minutes = NumberAt(text, 1, 2) * 60 + minute;
  if (minute > 59 || minutes > kMaxOffsetMinutes) {
    return kInvalidValue("an offset is hours and minutes from -14:00 to +14:00");
  }
  return text[0] == '-' ? -minutes : minutes;
}

}  // namespace

absl::StatusOr<Date> Date::Parse(std::string_view text) {
  if (!HasShape(text, kDateShape)) return kInvalidValue("a date looks like 2027-01-02");
  const Date date{NumberAt(text, 0, 4), NumberAt(text, 5, 2), NumberAt(text, 8, 2)};
  if (date.year == 0 || !InCalendar(date).ok()) {
    return kInvalidValue("the calendar has no such day");
  }
  return date;
}

std::string Date::ToString() const { return absl::StrFormat("%04d-%02d-%02d", year, month, day); }

absl::StatusOr<Instant> Instant::Parse(std::string_view text) {
  constexpr size_t kClockStart = kDateShape.size() + 1;
  if (text.size() < kClockStart || absl::ascii_toupper(text[kDateShape.size()]) != 'T' ||
      !HasShape(text.substr(kClockStart, kClockShape.size()), kClockShape)) {
    return kInvalidValue("a timestamp looks like 2027-01-02T09:30:00.5+01:00");
  }
  ABSL_ASSIGN_OR_RETURN(const Date date, Date::Parse(text.substr(0, kDateShape.size())));
  const std::chrono::hours hour(NumberAt(text, kClockStart, 2));
  const std::chrono::minutes minute(NumberAt(text, kClockStart + 3, 2));
  const std::chrono::seconds second(NumberAt(text, kClockStart + 6, 2));
  if (hour.count() > 23 || minute.count() > 59 || second.count() > 59) {
    return kInvalidValue("a time of day is from 00:00:00 to 23:59:59");
  }
  text.remove_prefix(kClockStart + kClockShape.size());
  ABSL_ASSIGN_OR_RETURN(const Ticks fraction, TakeFraction(text));
  ABSL_ASSIGN_OR_RETURN(const int offset, ParseOffset(text));
  const Ticks utc = fraction + (std::chrono::sys_days(InCalendar(date)) - kFirstDay) + hour +
                    minute + second - std::chrono::minutes(offset);
  if (utc < Ticks(0) || utc >= kEndOfTime) {
    return kInvalidValue("in UTC, a timestamp lies in the years 0001 to 9999");
  }
  return Instant{utc.count(), offset};
}

absl::StatusOr<Instant> Instant::ParseStored(std::string_view text) {
  // At this length, RFC 3339 allows only seven fraction digits and a numeric offset.
  if (text.size() != kStoredInstantSize || text[kDateShape.size()] != 'T' ||
      text.ends_with("-00:00")) {
    return kInvalidValue("a stored timestamp looks like 2027-01-02T09:30:00.0000000+00:00");
  }
  return Parse(text);
}

std::string Instant::ToString() const {
  const Ticks local = Ticks(utc_ticks) + std::chrono::minutes(offset_minutes);
  const auto days = std::chrono::floor<std::chrono::days>(local);
  const std::chrono::year_month_day date(kFirstDay + days);
  const std::chrono::hh_mm_ss clock(local - days);
  const int offset = std::abs(offset_minutes);
  return absl::StrFormat(
      "%04d-%02d-%02dT%02d:%02d:%02d.%07d%c%02d:%02d", static_cast<int>(date.year()),
      static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), clock.hours().count(),
      clock.minutes().count(), clock.seconds().count(), clock.subseconds().count(),
      offset_minutes < 0 ? '-' : '+', offset / 60, offset % 60);
}

}  // namespace inkwell::storage

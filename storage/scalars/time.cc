#include "storage/scalars/time.h"

#include <cstdlib>

namespace inkwell::storage {
namespace {

using Ticks = Instant::Ticks;

constexpr std::string_view kDateShape = "0000-00-00";
constexpr std::string_view kClockShape = "00:00:00";
constexpr size_t kClockStart = kDateShape.size() + 1;
constexpr size_t kFractionDigits = 7;
constexpr std::chrono::sys_days kEndOfTime = std::chrono::year(10'000) / 1 / 1;
constexpr char kInstantExample[] = "a timestamp looks like 2027-01-02T09:30:00.5+01:00";

inline bool IsDigit(char c) { return c >= '0' && c <= '9'; }

// In `shape`, a 0 stands for any digit.
[[gnu::always_inline]] inline bool HasShape(std::string_view text, std::string_view shape) {
  if (text.size() != shape.size()) return false;
  bool fits = true;
#pragma GCC unroll 10
  for (size_t i = 0; i < shape.size(); ++i) {
    fits &= shape[i] == '0' ? IsDigit(text[i]) : text[i] == shape[i];
  }
  return fits;
}

inline int NumberAt(std::string_view text, size_t start, size_t digits) {
  int number = 0;
  for (size_t i = start; i < start + digits; ++i) number = number * 10 + (text[i] - '0');
  return number;
}

void PutNumber(std::string& text, size_t start, size_t digits, int64_t number) {
  for (size_t i = start + digits; i-- > start; number /= 10) {
    text[i] = static_cast<char>('0' + number % 10);
  }
}

std::chrono::year_month_day InCalendar(const Date& date) {
  return std::chrono::year(date.year) / date.month / date.day;
}

Date DateOf(std::chrono::year_month_day day) {
  return {static_cast<int>(day.year()), static_cast<int>(static_cast<unsigned>(day.month())),
          static_cast<int>(static_cast<unsigned>(day.day()))};
}

void PutDate(std::string& text, const Date& date) {
  PutNumber(text, 0, 4, date.year);
  PutNumber(text, 5, 2, date.month);
  PutNumber(text, 8, 2, date.day);
}

Outcome<Ticks> TakeFraction(std::string_view& text) {
  if (!text.starts_with('.')) return Ticks(0);
  size_t end = 1;
  int64_t ticks = 0;
  for (; end < text.size() && IsDigit(text[end]); ++end) {
    if (end > kFractionDigits && text[end] != '0') break;
    if (end <= kFractionDigits) ticks = ticks * 10 + (text[end] - '0');
  }
  if (end == 1 || (end < text.size() && IsDigit(text[end]))) {
    return std::unexpected("a fraction of a second has 1 to 7 digits, and after them only zeros");
  }
  for (size_t i = end; i <= kFractionDigits; ++i) ticks *= 10;
  text.remove_prefix(end);
  return Ticks(ticks);
}

Outcome<int> ReadOffset(std::string_view text) {
  if (text == "Z" || text == "z") return 0;
  if (!(text.starts_with('+') || text.starts_with('-')) || !HasShape(text.substr(1), "00:00")) {
    return std::unexpected("a timestamp ends with an offset, such as Z or +01:00");
  }
  const int minute = NumberAt(text, 4, 2);
  const int minutes = NumberAt(text, 1, 2) * 60 + minute;
  if (minute > 59 || minutes > Instant::kMaxOffsetMinutes) {
    return std::unexpected("an offset is hours and minutes from -14:00 to +14:00");
  }
  return text[0] == '-' ? -minutes : minutes;
}

// The character between the date and the time is the caller's to check.
[[gnu::flatten]] Outcome<Instant> ReadDateAndTime(std::string_view text, bool needs_offset) {
  if (!HasShape(text.substr(kClockStart, kClockShape.size()), kClockShape)) {
    return std::unexpected(kInstantExample);
  }
  const Outcome<Date> date = Date::Read(text.substr(0, kDateShape.size()));
  if (!date) return std::unexpected(date.error());
  const std::chrono::hours hour(NumberAt(text, kClockStart, 2));
  const std::chrono::minutes minute(NumberAt(text, kClockStart + 3, 2));
  const std::chrono::seconds second(NumberAt(text, kClockStart + 6, 2));
  if (hour.count() > 23 || minute.count() > 59 || second.count() > 59) {
    return std::unexpected("a time of day is from 00:00:00 to 23:59:59");
  }
  text.remove_prefix(kClockStart + kClockShape.size());
  const Outcome<Ticks> fraction = TakeFraction(text);
  if (!fraction) return std::unexpected(fraction.error());
  const Outcome<int> offset = text.empty() && !needs_offset ? 0 : ReadOffset(text);
  if (!offset) return std::unexpected(offset.error());
  return Instant::At(std::chrono::sys_days(InCalendar(*date)) + *fraction + hour + minute + second -
                         std::chrono::minutes(*offset),
                     *offset);
}

}  // namespace

Outcome<Date> Date::Read(std::string_view text) {
  if (!HasShape(text, kDateShape)) return std::unexpected("a date looks like 2027-01-02");
  const Date date{NumberAt(text, 0, 4), NumberAt(text, 5, 2), NumberAt(text, 8, 2)};
  if (date.year == 0 || !InCalendar(date).ok()) {
    return std::unexpected("the calendar has no such day");
  }
  return date;
}

std::string Date::ToString() const {
  std::string text(kDateShape);
  PutDate(text, *this);
  return text;
}

Outcome<Instant> Instant::Read(std::string_view text) {
  if (text.size() < kClockStart || (text[kClockStart - 1] != 'T' && text[kClockStart - 1] != 't')) {
    return std::unexpected(kInstantExample);
  }
  return ReadDateAndTime(text, /*needs_offset=*/true);
}

Outcome<Instant> Instant::ReadInSql(std::string_view text) {
  if (text.size() == kDateShape.size()) {
    return Date::Read(text).and_then(
        [](const Date& date) { return At(std::chrono::sys_days(InCalendar(date)), 0); });
  }
  const bool is_sqlites = text.size() >= kClockStart && text[kClockStart - 1] == ' ';
  return is_sqlites ? ReadDateAndTime(text, /*needs_offset=*/false) : Read(text);
}

Outcome<Instant> Instant::At(std::chrono::sys_time<Ticks> time, int offset_minutes) {
  const auto local = time + std::chrono::minutes(offset_minutes);
  if (std::min(time, local) < kFirstDay || std::max(time, local) >= kEndOfTime) {
    return std::unexpected("in UTC, a timestamp lies in the years 0001 to 9999");
  }
  return Instant{(time - kFirstDay).count(), offset_minutes};
}

std::string Instant::ToString() const {
  const auto local = time() + std::chrono::minutes(offset_minutes);
  const auto day = std::chrono::floor<std::chrono::days>(local);
  const std::chrono::hh_mm_ss clock(local - day);
  std::string text = "0000-00-00T00:00:00.0000000+00:00";
  PutDate(text, DateOf(day));
  PutNumber(text, 11, 2, clock.hours().count());
  PutNumber(text, 14, 2, clock.minutes().count());
  PutNumber(text, 17, 2, clock.seconds().count());
  PutNumber(text, 20, kFractionDigits, clock.subseconds().count());
  if (offset_minutes < 0) text[27] = '-';
  PutNumber(text, 28, 2, std::abs(offset_minutes) / 60);
  PutNumber(text, 31, 2, std::abs(offset_minutes) % 60);
  return text;
}

}  // namespace inkwell::storage

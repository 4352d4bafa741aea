// Dates and times as people and spreadsheets write them.
#pragma once

#include <absl/status/statusor.h>
#include <absl/time/civil_time.h>
#include <absl/time/time.h>

#include <optional>
#include <string>
#include <string_view>

namespace inkwell::cli {

enum class DateOrder { kUnknown, kDayFirst, kMonthFirst };

struct SpelledTime {
  // Nothing unless the text, which has no blanks around it, is a date with or without a time.
  static std::optional<SpelledTime> Read(std::string_view text, DateOrder order);

  // Each fails with the option that would settle what is not clear.
  absl::StatusOr<std::string> AsDate() const;
  absl::StatusOr<std::string> AsInstant(const std::optional<absl::TimeZone>& zone) const;
  // In SQLite's own form, with the offset if it has one.
  absl::StatusOr<std::string> AsLocalTime() const;

  absl::CivilSecond civil;
  std::string_view fraction;  // With its point or comma.
  std::optional<int> offset_minutes;
  bool has_clock = false;
  const char* doubt = nullptr;
};

}  // namespace inkwell::cli

// Dates and timestamps of the years 0001 to 9999. Each Parse is Read, failing with kInvalidValue.
#pragma once

#include <absl/status/statusor.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "storage/scalars/outcome.h"

namespace inkwell::storage {

struct Date {
  // All take yyyy-MM-dd.
  static Outcome<Date> Read(std::string_view text);
  static absl::StatusOr<Date> Parse(std::string_view text);
  static absl::StatusOr<Date> ParseStored(std::string_view text) { return Parse(text); }

  std::string ToString() const;

  int year = 1;
  int month = 1;
  int day = 1;
};

// A .NET DateTimeOffset.
struct Instant {
  static constexpr int64_t kTicksPerSecond = 10'000'000;
  static constexpr int kMaxOffsetMinutes = 14 * 60;
  static constexpr std::chrono::sys_days kFirstDay = std::chrono::year(1) / 1 / 1;
  using Ticks = std::chrono::duration<int64_t, std::ratio<1, kTicksPerSecond>>;

  // RFC 3339, with no leap second, and only zeros after the seventh fraction digit.
  static Outcome<Instant> Read(std::string_view text);
  static absl::StatusOr<Instant> Parse(std::string_view text);
  // Also a date, and SQLite's own form with a blank for the T. Without an offset they are in UTC.
  static Outcome<Instant> ReadInSql(std::string_view text);
  // Only what ToString writes.
  static absl::StatusOr<Instant> ParseStored(std::string_view text);

  // Fails unless both UTC and the local time are in the years above.
  static Outcome<Instant> At(std::chrono::sys_time<Ticks> time, int offset_minutes);
  std::chrono::sys_time<Ticks> time() const { return kFirstDay + Ticks(utc_ticks); }

  // yyyy-MM-ddTHH:mm:ss.fffffff+HH:mm, in local time.
  std::string ToString() const;

  int64_t utc_ticks = 0;  // Of 100 ns, since 0001-01-01T00:00:00Z.
  int offset_minutes = 0;
};

}  // namespace inkwell::storage

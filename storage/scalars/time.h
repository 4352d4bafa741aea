// Dates and timestamps of the years 0001 to 9999. Parsing allocates only to report kInvalidValue.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace inkwell::storage {

struct Date {
  // Both take yyyy-MM-dd.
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

  // RFC 3339, with at most 7 fraction digits and no leap second.
  static absl::StatusOr<Instant> Parse(std::string_view text);
  // Only what ToString writes.
  static absl::StatusOr<Instant> ParseStored(std::string_view text);

  // yyyy-MM-ddTHH:mm:ss.fffffff+HH:mm, in local time.
  std::string ToString() const;

  int64_t utc_ticks = 0;   // Of 100 ns, since 0001-01-01T00:00:00Z.
  int offset_minutes = 0;  // At most 14 hours either way.
};

}  // namespace inkwell::storage

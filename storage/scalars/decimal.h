#pragma once

#include <absl/numeric/int128.h>
#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace inkwell::storage {

// A .NET decimal: `coefficient` divided by ten to the power of `scale`. Parsing never rounds,
// keeps the scale as written, and allocates only to report kInvalidValue.
struct Decimal {
  static constexpr int kMaxScale = 28;
  static constexpr absl::uint128 kMaxCoefficient = absl::MakeUint128(UINT32_MAX, UINT64_MAX);

  // -?(0|[1-9][0-9]*)(\.[0-9]+)?, within the limits above.
  static absl::StatusOr<Decimal> Parse(std::string_view text);
  // The same, but for a negative zero.
  static absl::StatusOr<Decimal> ParseStored(std::string_view text);

  // The value, if it is whole and in range.
  std::optional<int64_t> AsInt64() const;
  // The stored form: AsInt64() if there is one, and otherwise every digit of the scale.
  std::string ToString() const;

  bool negative = false;
  absl::uint128 coefficient = 0;
  int scale = 0;
};

}  // namespace inkwell::storage

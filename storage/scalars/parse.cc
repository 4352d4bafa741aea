// The parsers of decimal.h and time.h that fail with a status.
#include "storage/errors.h"
#include "storage/scalars/decimal.h"
#include "storage/scalars/time.h"

namespace inkwell::storage {
namespace {

template <typename T>
absl::StatusOr<T> OrInvalidValue(const Outcome<T>& outcome) {
  if (outcome) return *outcome;
  return kInvalidValue(outcome.error());
}

}  // namespace

absl::StatusOr<Decimal> Decimal::Parse(std::string_view text) { return OrInvalidValue(Read(text)); }

absl::StatusOr<Decimal> Decimal::ParseStored(std::string_view text) {
  ABSL_ASSIGN_OR_RETURN(const Decimal decimal, Parse(text));
  if (text.contains('e') || text.contains('E')) {
    return kInvalidValue("a stored decimal has no exponent");
  }
  if (decimal.negative && decimal.coefficient == 0) {
    return kInvalidValue("a stored decimal is never a negative zero");
  }
  return decimal;
}

absl::StatusOr<Date> Date::Parse(std::string_view text) { return OrInvalidValue(Read(text)); }

absl::StatusOr<Instant> Instant::Parse(std::string_view text) { return OrInvalidValue(Read(text)); }

absl::StatusOr<Instant> Instant::ParseStored(std::string_view text) {
  // At this length and with a numeric offset, RFC 3339 allows only seven fraction digits.
  constexpr size_t kSize = 33;
  if (text.size() != kSize || text[10] != 'T' || text[kSize - 3] != ':' ||
      text.ends_with("-00:00")) {
    return kInvalidValue("a stored timestamp looks like 2027-01-02T09:30:00.0000000+00:00");
  }
  return Parse(text);
}

}  // namespace inkwell::storage

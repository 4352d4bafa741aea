// The input is the text of a decimal, date, instant or GUID, as sent or as stored.
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/time/time.h>

#include <algorithm>

#include "base/error.h"
#include "storage/errors.h"
#include "storage/scalars/codec.h"
#include "storage/scalars/decimal.h"
#include "storage/scalars/guid.h"
#include "storage/scalars/time.h"
#include "tests/fuzz/harness.h"

namespace inkwell::fuzz {
namespace {

absl::StatusOr<bool> CheckDecimal(std::string_view text) {
  const auto decimal = storage::Decimal::Parse(text);
  if (storage::Decimal::IsShortAndStored(text)) {
    INKWELL_REQUIRE(decimal.ok() && decimal->ToString() == text);
  }
  if (!decimal.ok()) return false;
  ABSL_ASSIGN_OR_RETURN(const auto again, storage::Decimal::ParseStored(decimal->ToString()));
  const std::string plain = again.ToString();
  using storage::DecimalText;
  INKWELL_REQUIRE(DecimalText::Compare(*DecimalText::Split(text), *DecimalText::Split(plain)) == 0);
  if (text.find_first_of("eE") != text.npos) {
    double written = 0;
    double read = 1;
    INKWELL_REQUIRE(absl::SimpleAtod(text, &written) && absl::SimpleAtod(plain, &read));
    INKWELL_REQUIRE(written == read);
    return true;
  }
  absl::uint128 digits;
  INKWELL_REQUIRE(absl::SimpleAtoi(absl::StrReplaceAll(text, {{"-", ""}, {".", ""}}), &digits));
  INKWELL_REQUIRE(digits == decimal->coefficient && digits <= storage::Decimal::kMaxCoefficient);
  const std::string stored = decimal->ToString();
  if (const std::optional<int64_t> whole = decimal->AsInt64()) {
    const size_t point = std::min(text.find('.'), text.size());
    int64_t expected = 0;
    INKWELL_REQUIRE(absl::SimpleAtoi(text.substr(0, point), &expected) && *whole == expected);
    INKWELL_REQUIRE(text.find_first_not_of(".0", point) == text.npos);
    INKWELL_REQUIRE(stored == absl::StrCat(expected));
  } else {
    INKWELL_REQUIRE(stored == text);
  }
  return true;
}

absl::StatusOr<bool> CheckDate(std::string_view text) {
  const auto date = storage::Date::Parse(text);
  if (!date.ok()) return false;
  INKWELL_REQUIRE(date->ToString() == text);
  const absl::CivilDay day(date->year, date->month, date->day);
  INKWELL_REQUIRE(day.year() >= 1 && day.month() == date->month && day.day() == date->day);
  return true;
}

absl::StatusOr<bool> CheckInstant(std::string_view text) {
  using storage::Instant;
  const auto instant = Instant::Parse(text);
  INKWELL_REQUIRE(Instant::ParseStored(text).ok() == (instant.ok() && instant->ToString() == text));
  if (!instant.ok()) return false;
  absl::Time expected;
  INKWELL_REQUIRE(absl::ParseTime(absl::RFC3339_full, text, &expected, nullptr));
  INKWELL_REQUIRE(instant->utc_ticks == absl::ToUniversal(expected));
  ABSL_ASSIGN_OR_RETURN(const Instant again, Instant::ParseStored(instant->ToString()));
  INKWELL_REQUIRE(again.utc_ticks == instant->utc_ticks);
  INKWELL_REQUIRE(again.offset_minutes == instant->offset_minutes);
  return true;
}

absl::StatusOr<bool> CheckGuid(std::string_view text) {
  if (!storage::IsGuid(text)) return false;
  INKWELL_REQUIRE(std::ranges::count_if(text, absl::ascii_isxdigit) >= 11);
  return true;
}

// Whatever a codec stores, it reads back and would store again. Whatever it reads, it would store.
absl::Status CheckCodec(v1::ScalarKind kind, const v1::Value& value, std::string_view text) {
  v1::Contract contract;
  contract.set_kind(kind);
  ABSL_ASSIGN_OR_RETURN(const auto codec, storage::Codec::For(contract));
  std::string scratch;
  std::string other_scratch;
  v1::Value read;
  if (const auto cell = codec.Encode(value, scratch); cell.ok()) {
    ABSL_RETURN_IF_ERROR(codec.Decode(*cell, read));
    ABSL_ASSIGN_OR_RETURN(const storage::Cell again, codec.Encode(read, other_scratch));
    v1::Value first;
    v1::Value second;
    storage::Decode(*cell, first);
    storage::Decode(again, second);
    INKWELL_REQUIRE(first.SerializeAsString() == second.SerializeAsString());
  } else {
    INKWELL_REQUIRE(storage::kInvalidValue.Is(cell.status()));
  }
  const absl::Status decoded = codec.Decode(text, read);
  if (decoded.ok()) return codec.Encode(read, scratch).status();
  INKWELL_REQUIRE(storage::kBrokenContract.Is(decoded));
  return absl::OkStatus();
}

absl::StatusOr<bool> CheckScalar(std::string_view text) {
  v1::Value value;
  value.set_decimal(text);
  for (const auto kind : {v1::SCALAR_KIND_DECIMAL, v1::SCALAR_KIND_INT32, v1::SCALAR_KIND_INT64}) {
    ABSL_RETURN_IF_ERROR(CheckCodec(kind, value, text));
  }
  value.set_date(text);
  ABSL_RETURN_IF_ERROR(CheckCodec(v1::SCALAR_KIND_DATE, value, text));
  value.set_instant(text);
  ABSL_RETURN_IF_ERROR(CheckCodec(v1::SCALAR_KIND_INSTANT, value, text));
  value.set_text(text);
  for (const auto kind : {v1::SCALAR_KIND_GUID, v1::SCALAR_KIND_ENTITY_REFERENCE}) {
    ABSL_RETURN_IF_ERROR(CheckCodec(kind, value, text));
  }
  int kinds = 0;
  for (const auto check : {CheckDecimal, CheckDate, CheckInstant, CheckGuid}) {
    ABSL_ASSIGN_OR_RETURN(const bool accepted, check(text));
    kinds += accepted ? 1 : 0;
  }
  return kinds > 0;
}

Inputs ScalarSeeds() {
  return {"-0.00",
          "123.4500",
          "-1.25E-8",
          "2147483648",
          "-9223372036854775808.0",
          "79228162514264337593543950335",
          "0.0000000000000000000000000001",
          "2028-02-29",
          "0001-01-01T00:00:00Z",
          "2027-01-02t03:04:05.6-14:00",
          "9999-12-31T23:59:59.9999999+00:00",
          "b025034290d247718f1149c1cd0f5cc3",
          "\u2003(b0250342-90d2-4771-8f11-49c1cd0f5cc3) ",
          "{0xb0250342,0x90d2,0x4771,{0x8f,0x11,0x49,0xc1,0xcd,0x0f,0x5c,0xc3}}"};
}

}  // namespace

Harness ScalarsHarness() { return {"scalars", CheckScalar, ScalarSeeds}; }

}  // namespace inkwell::fuzz

#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <absl/time/time.h>
#include <re2/re2.h>

#include <random>

#include "client/statement.h"
#include "storage/scalars/codec.h"
#include "storage/scalars/decimal.h"
#include "storage/scalars/time.h"
#include "tests/support/matchers.h"

namespace inkwell::test {
namespace {

using storage::Instant;

constexpr int kRounds = 10'000;
constexpr int64_t kLastSecond = 315'537'897'599;  // Of the year 9999, from the year 1.

bool IsStoredDecimal(const std::string& text) {
  static const RE2 kGrammar(R"(-?(0|[1-9]\d*)(\.\d{1,28})?)");
  std::string digits = absl::StrReplaceAll(text, {{"-", ""}, {".", ""}});
  digits.erase(0, digits.find_first_not_of('0'));
  return RE2::FullMatch(text, kGrammar) && !(digits.empty() && text[0] == '-') &&
         absl::StrFormat("%40s", digits) <=
             absl::StrFormat("%40s", "79228162514264337593543950335");
}

bool IsStoredDate(const std::string& text) {
  static const RE2 kGrammar(R"((\d{4})-(\d\d)-(\d\d))");
  int year = 0, month = 0, day = 0;
  if (!RE2::FullMatch(text, kGrammar, &year, &month, &day)) return false;
  const absl::CivilDay real(year, month, day);
  return year > 0 && real.month() == month && real.day() == day;
}

bool IsStoredInstant(const std::string& text) {
  static const RE2 kGrammar(
      R"(.{10}T([01]\d|2[0-3])(:[0-5]\d){2}\.\d{7}[+-]((0\d|1[0-3]):[0-5]\d|14:00))");
  absl::Time time;
  if (!RE2::FullMatch(text, kGrammar) || !IsStoredDate(text.substr(0, 10)) ||
      text.ends_with("-00:00") || !absl::ParseTime(absl::RFC3339_full, text, &time, nullptr)) {
    return false;
  }
  const int64_t year = absl::ToCivilYear(time, absl::UTCTimeZone()).year();
  return year >= 1 && year <= 9999;
}

bool IsStoredGuid(const std::string& text) {
  static const RE2 kGrammar(absl::StrReplaceAll(
      R"((?i) *(H{32}|D|\{D\}|\(D\)|\{0xH{8}(,0xH{4}){2},\{0xH{2}(,0xH{2}){7}\}\}) *)",
      {{"D", "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"}, {"H", "[0-9a-f]"}}));
  return RE2::FullMatch(text, kGrammar);
}

class CodecPropertyTest : public testing::Test {
 protected:
  int64_t Below(int64_t limit) { return static_cast<int64_t>(random_() % limit); }

  storage::Decimal AnyDecimal() {
    const absl::uint128 bits = absl::MakeUint128(random_(), random_());
    return {.negative = Below(2) == 0,
            .coefficient = bits >> static_cast<int>(32 + Below(96)),
            .scale = static_cast<int>(Below(2) * Below(29))};
  }

  // Often at an end of the range, but valid with any offset.
  Instant AnyInstant() {
    constexpr int64_t kMargin = int64_t{14} * 3600;
    const int64_t seconds[] = {kMargin, kLastSecond - kMargin,
                               kMargin + Below(kLastSecond - 2 * kMargin)};
    return {seconds[Below(3)] * Instant::kTicksPerSecond + Below(Instant::kTicksPerSecond),
            static_cast<int>(Below(1681) - 840)};
  }

  std::string Mutated(std::string text) {
    constexpr std::string_view kAlphabet = "00112345678999+-.:TtZeXfg{}() ";
    for (int64_t edits = Below(3); edits > 0; --edits) {
      text.replace(Below(std::ssize(text) + 1), Below(4) > 0, Below(4) > 0,
                   kAlphabet[Below(kAlphabet.size())]);
    }
    return text;
  }

  // What decodes must also bind back, to a text that decodes to the same value.
  void ExpectDecodesExactlyWhen(v1::ScalarKind kind, bool (*is_valid)(const std::string&),
                                const std::function<std::string()>& make) {
    const storage::Codec codec = storage::Codec::For(ContractFor("x", kind)).value();
    int accepted = 0;
    for (int i = 0; i < kRounds; ++i) {
      const std::string text = Mutated(make());
      v1::Value value;
      ASSERT_EQ(codec.Decode(std::string_view(text), value).ok(), is_valid(text)) << text;
      if (!is_valid(text)) continue;
      ++accepted;
      std::string scratch;
      const auto cell = codec.Encode(value, scratch);
      ASSERT_OK(cell) << text;
      v1::Value again;
      ASSERT_OK(codec.Decode(*cell, again)) << text;
      ASSERT_EQ(again.SerializeAsString(), value.SerializeAsString()) << text;
    }
    EXPECT_GT(accepted, kRounds / 5);
    EXPECT_LT(accepted, kRounds * 4 / 5);
  }

 private:
  std::mt19937_64 random_{20270102};
};

TEST_F(CodecPropertyTest, TheShortCutForDecimalsAgreesWithWritingThemAgain) {
  std::vector<std::string> texts = {""};
  for (size_t i = 0; texts[i].size() < 6; ++i) {
    for (const char symbol : std::string_view("-.017")) texts.push_back(texts[i] + symbol);
  }
  for (const std::string& text : texts) {
    const auto decimal = storage::Decimal::Parse(text);
    ASSERT_EQ(storage::Decimal::IsShortAndStored(text), decimal.ok() && decimal->ToString() == text)
        << text;
  }
}

TEST_F(CodecPropertyTest, ADecimalKeepsItsScaleUnlessItIsAnInt64) {
  for (int i = 0; i < kRounds; ++i) {
    storage::Decimal decimal = AnyDecimal();
    const auto parsed = storage::Decimal::ParseStored(decimal.ToString());
    ASSERT_OK(parsed) << decimal.ToString();
    absl::int128 unit = 1;
    for (int place = 0; place < decimal.scale; ++place) unit *= 10;
    const absl::int128 number = absl::int128(decimal.coefficient) * (decimal.negative ? -1 : 1);
    const absl::int128 whole = number / unit;
    if (number % unit == 0 && whole >= INT64_MIN && whole <= INT64_MAX) {
      ASSERT_EQ(decimal.AsInt64(), static_cast<int64_t>(whole));
      decimal = {whole < 0, absl::uint128(whole < 0 ? -whole : whole), 0};
    }
    ASSERT_EQ(std::tie(parsed->negative, parsed->coefficient, parsed->scale),
              std::tie(decimal.negative, decimal.coefficient, decimal.scale));
  }
}

TEST_F(CodecPropertyTest, AnInstantKeepsItsTicksAndOffset) {
  constexpr int64_t kUnixEpochTicks = 62'135'596'800 * Instant::kTicksPerSecond;
  for (int i = 0; i < kRounds; ++i) {
    const Instant instant = AnyInstant();
    const absl::Time time =
        absl::UnixEpoch() + absl::Nanoseconds(100) * (instant.utc_ticks - kUnixEpochTicks);
    const absl::TimeZone zone = absl::FixedTimeZone(60 * instant.offset_minutes);
    ASSERT_EQ(instant.ToString(), absl::FormatTime("%E4Y-%m-%dT%H:%M:%E7S%Ez", time, zone));
    const auto parsed = Instant::Parse(absl::FormatTime("%E4Y-%m-%dT%H:%M:%E*S%Ez", time, zone));
    ASSERT_OK(parsed);
    ASSERT_EQ(parsed->utc_ticks, instant.utc_ticks);
    ASSERT_EQ(parsed->offset_minutes, instant.offset_minutes);
  }
}

TEST_F(CodecPropertyTest, ADatePrintsAsItWasParsed) {
  for (int i = 0; i < kRounds; ++i) {
    const std::string text = AnyInstant().ToString().substr(0, 10);
    ASSERT_EQ(storage::Date::ParseStored(text).value().ToString(), text);
  }
}

TEST_F(CodecPropertyTest, OnlyWellFormedDecimalsDecode) {
  ExpectDecodesExactlyWhen(v1::SCALAR_KIND_DECIMAL, IsStoredDecimal,
                           [&] { return AnyDecimal().ToString(); });
}

TEST_F(CodecPropertyTest, OnlyWellFormedDatesDecode) {
  ExpectDecodesExactlyWhen(v1::SCALAR_KIND_DATE, IsStoredDate,
                           [&] { return AnyInstant().ToString().substr(0, 10); });
}

TEST_F(CodecPropertyTest, OnlyWellFormedInstantsDecode) {
  ExpectDecodesExactlyWhen(v1::SCALAR_KIND_INSTANT, IsStoredInstant,
                           [&] { return AnyInstant().ToString(); });
}

TEST_F(CodecPropertyTest, OnlyWellFormedGuidsDecode) {
  const char* const guids[] = {
      "0f8fad5b-d9cb-469f-a165-70867728950e", "0F8FAD5BD9CB469FA16570867728950E",
      "{0f8fad5b-d9cb-469f-a165-70867728950e}", "(0f8fad5b-d9cb-469f-a165-70867728950e)",
      "{0x0f8fad5b,0xd9cb,0x469f,{0xa1,0x65,0x70,0x86,0x77,0x28,0x95,0x0e}}"};
  ExpectDecodesExactlyWhen(v1::SCALAR_KIND_GUID, IsStoredGuid, [&] { return guids[Below(5)]; });
}

}  // namespace
}  // namespace inkwell::test

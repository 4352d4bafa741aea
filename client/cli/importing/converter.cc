#include "client/cli/importing/converter.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "client/cli/printing/value_text.h"
#include "client/cli/text/text_input.h"
#include "storage/scalars/decimal.h"
#include "storage/scalars/time.h"

namespace inkwell::cli {
namespace {

template <typename Number>
std::optional<Number> WholeTextAs(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

absl::Status IsNot(std::string_view what, std::string_view text) {
  const bool may_mean_null = std::ranges::none_of(text, absl::ascii_isdigit);
  return kBadInput("is not ", what, may_mean_null ? "; if it means NULL, name it with --null" : "");
}

}  // namespace

absl::StatusOr<ValueType> ValueTypeNamed(std::string_view name) {
  constexpr std::string_view kNames[] = {"text", "integer", "real", "decimal",
                                         "date", "instant", "blob"};
  const auto* found = std::ranges::find(kNames, absl::AsciiStrToLower(name));
  if (found != std::end(kNames)) return static_cast<ValueType>(found - kNames);
  return kBadInput("--type takes COLUMN=text, integer, real, decimal, date, instant or blob");
}

std::string_view Trimmed(std::string_view text) {
  const auto is_visible = [](char c) { return c > ' ' && c < '\x7f'; };
  if (!text.empty() && is_visible(text.front()) && is_visible(text.back())) return text;
  do {
    text = absl::StripAsciiWhitespace(text);
  } while (absl::ConsumePrefix(&text, "\u00A0") || absl::ConsumeSuffix(&text, "\u00A0"));
  return text;
}

std::optional<std::string> BytesSpelledBy(std::string_view text) {
  std::string bytes;
  const bool is_marked = absl::ConsumePrefix(&text, "\\x") ||
                         (absl::ConsumePrefix(&text, "x'") && absl::ConsumeSuffix(&text, "'"));
  if (!is_marked || !absl::HexStringToBytes(text, &bytes)) return std::nullopt;
  return bytes;
}

absl::StatusOr<Spelling> Spelling::Of(const ImportOptions& options) {
  Spelling spelling{.nulls = options.nulls, .decimal_mark = options.decimal_mark[0]};
  if (!options.date_order.empty()) {
    spelling.date_order =
        options.date_order == "dmy" ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
  }
  if (!options.time_zone.empty() &&
      !absl::LoadTimeZone(options.time_zone, &spelling.zone.emplace())) {
    return kBadInput("there is no time zone ", options.time_zone, "; one is America/New_York");
  }
  return spelling;
}

bool Spelling::IsNull(const Field& field) const {
  return field.form == Field::Form::kNull ||
         (field.form == Field::Form::kBare && field.text.empty()) ||
         (!nulls.empty() && std::ranges::contains(nulls, Trimmed(field.text)));
}

SpelledNumber Spelling::NumberIn(const Field& field, char mark) const {
  if (field.form == Field::Form::kNumber) return SpelledNumber::Read(field.text, '.', false);
  return SpelledNumber::Read(Trimmed(field.text), mark, point_may_group);
}

absl::Status Converter::Add(const Field& field, RowPacker& rows) {
  const bool takes_text = type_ == ValueType::kText || type_ == ValueType::kAny;
  const std::string_view trimmed = takes_text ? field.text : Trimmed(field.text);
  if (field.form == Field::Form::kBlob) {
    rows.AddBlob(field.text);
  } else if (spelling_->IsNull(field) || (!takes_text && trimmed.empty())) {
    rows.AddNull();
  } else if (type_ == ValueType::kText) {
    rows.AddText(field.text);
  } else if (type_ == ValueType::kAny) {
    AddAsSpelled(field, rows);
  } else if (type_ == ValueType::kBlob) {
    const std::optional<std::string> bytes = BytesSpelledBy(trimmed);
    if (!bytes) return IsNot("a blob such as x'00ff'", trimmed);
    rows.AddBlob(*bytes);
  } else if (type_ == ValueType::kDate || type_ == ValueType::kInstant ||
             type_ == ValueType::kLocalTime) {
    return AddTime(trimmed, rows);
  } else {
    return AddNumber({trimmed, field.form}, rows);
  }
  return absl::OkStatus();
}

absl::Status Converter::AddNumber(const Field& field, RowPacker& rows) {
  std::string_view text = field.text;
  if (type_ == ValueType::kInteger || type_ == ValueType::kNumeric) {
    std::optional<int64_t> integer = WholeTextAs<int64_t>(text);
    // The single letters are PostgreSQL's booleans.
    if (!integer && (text == "t" || absl::EqualsIgnoreCase(text, "true"))) integer = 1;
    if (!integer && (text == "f" || absl::EqualsIgnoreCase(text, "false"))) integer = 0;
    if (integer) return rows.AddInteger(*integer), absl::OkStatus();
  }
  // The commonest form is plain already, if a point cannot group its digits.
  storage::Decimal decimal;
  const bool is_plain =
      (mark_ == '.' || (mark_ == 0 && !spelling_->point_may_group)) && decimal.ReadIfShort(text);
  SpelledNumber number;
  if (!is_plain && !(type_ == ValueType::kReal && absl::EndsWith(text, "Infinity"))) {
    number = spelling_->NumberIn(field, mark_);
    if (number.is == SpelledNumber::Is::kAmbiguous) {
      return kBadInput(
          "could have a decimal mark or a separator of thousands; give --decimal-mark . or "
          "--decimal-mark ,");
    }
    if (number.is == SpelledNumber::Is::kNoNumber) {
      return IsNot(
          mark_ == 0 ? "a number"
                     : absl::StrCat("a number with the decimal mark '", std::string(1, mark_), "'"),
          text);
    }
    text = number.plain;
  }
  if (type_ == ValueType::kReal) {
    const std::optional<double> real = WholeTextAs<double>(text);
    if (!real) return IsNot("in the range of a REAL", text);
    rows.AddReal(*real);
  } else if (type_ == ValueType::kInteger) {
    // A spreadsheet writes a long integer as 1.23457E+11, and has then lost its digits.
    const auto integer = storage::Decimal::Read(text).transform(&storage::Decimal::AsInt64);
    if (!integer || !*integer || number.has_exponent)
      return IsNot("an integer of up to 64 bits", text);
    rows.AddInteger(**integer);
  } else {
    rows.AddBytes(v1::PackedColumn::FORM_DECIMAL, text);
  }
  return absl::OkStatus();
}

absl::Status Converter::AddTime(std::string_view text, RowPacker& rows) {
  if (type_ == ValueType::kInstant ? storage::Instant::Read(text).has_value()
                                   : storage::Date::Read(text).has_value()) {
    rows.AddBytes(
        type_ == ValueType::kInstant ? v1::PackedColumn::FORM_INSTANT : v1::PackedColumn::FORM_TEXT,
        text);
    return absl::OkStatus();
  }
  std::string hyphenated;
  if (text.size() == 8 && std::ranges::all_of(text, absl::ascii_isdigit)) {
    text = hyphenated =
        absl::StrCat(text.substr(0, 4), "-", text.substr(4, 2), "-", text.substr(6));
  }
  const std::optional<SpelledTime> time = SpelledTime::Read(text, spelling_->date_order);
  if (!time) {
    return IsNot(type_ == ValueType::kDate ? "a date such as 2027-01-02"
                                           : "a time such as 2027-01-02T16:00:00Z",
                 text);
  }
  ABSL_ASSIGN_OR_RETURN(const std::string plain, type_ == ValueType::kDate ? time->AsDate()
                                                 : type_ == ValueType::kInstant
                                                     ? time->AsInstant(spelling_->zone)
                                                     : time->AsLocalTime());
  rows.AddBytes(
      type_ == ValueType::kInstant ? v1::PackedColumn::FORM_INSTANT : v1::PackedColumn::FORM_TEXT,
      plain);
  return absl::OkStatus();
}

// A bare field is a number only if that number would be printed in the same way.
void Converter::AddAsSpelled(const Field& field, RowPacker& rows) {
  if (field.form == Field::Form::kBoolean) return rows.AddInteger(field.text == "true" ? 1 : 0);
  if (field.form != Field::Form::kBare && field.form != Field::Form::kNumber)
    return rows.AddText(field.text);
  value_.Clear();
  if (const auto integer = WholeTextAs<int64_t>(field.text)) {
    value_.set_integer(*integer);
  } else if (const auto real = WholeTextAs<double>(field.text); real && !std::isnan(*real)) {
    value_.set_real(*real);
  } else if (const auto bytes = BytesSpelledBy(field.text)) {
    value_.set_blob(*bytes);
  }
  const bool reads_back =
      value_.kind_case() != v1::Value::KIND_NOT_SET && ValueText(value_) == field.text;
  reads_back ? rows.Add(value_) : rows.AddText(field.text);
}

}  // namespace inkwell::cli

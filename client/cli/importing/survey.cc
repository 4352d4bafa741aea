#include "client/cli/importing/survey.h"

#include <absl/strings/match.h>

#include "storage/scalars/decimal.h"

namespace inkwell::cli {

void ColumnSurvey::Note(const Field& field, const Spelling& spelling) {
  if (field.form == Field::Form::kBlob) {
    seen_ |= kSeenBlob;
  } else if (!spelling.IsNull(field) && !Trimmed(field.text).empty()) {
    const unsigned seen = SeenIn({Trimmed(field.text), field.form}, spelling);
    lead_of_text_ += seen == kSeenText ? 1 : -1;
    seen_ |= seen;
  } else if (field.form == Field::Form::kString && !spelling.IsNull(field)) {
    seen_ |= kSeenCode;
  }
}

unsigned ColumnSurvey::SeenIn(const Field& field, const Spelling& spelling) {
  const std::string_view text = field.text;
  const bool is_string = field.form == Field::Form::kString;
  if (!is_string &&
      (absl::EqualsIgnoreCase(text, "true") || absl::EqualsIgnoreCase(text, "false"))) {
    return kSeenBoolean;
  }
  if (!is_string && (text == "Infinity" || text == "-Infinity")) return kSeenReal;
  const SpelledNumber number = spelling.NumberIn(field, spelling.decimal_mark);
  if (number.is == SpelledNumber::Is::kAmbiguous) return kSeenFraction;
  if (number.is == SpelledNumber::Is::kNoNumber) {
    const std::optional<SpelledTime> time = SpelledTime::Read(text, spelling.date_order);
    if (time) return time->has_clock ? kSeenClock : kSeenDate;
    return !is_string && BytesSpelledBy(text) ? kSeenBlob : kSeenText;
  }
  const unsigned mark = number.shown_mark == '.'   ? kSeenPoint
                        : number.shown_mark == ',' ? kSeenComma
                                                   : 0U;
  // 12E345 may be a part's number, 123 456 a telephone's, and 192.168.100.200 an address.
  const bool may_be_code =
      number.looks_like_code ||
      (!number.has_fraction && field.form != Field::Form::kNumber &&
       ((number.has_exponent && !absl::StrContains(text.substr(1), '-') && !text.contains('+')) ||
        (number.grouped_by == ' ' && text.contains(' ') && !spelling.point_may_group) ||
        (number.grouped_by == '.' && !spelling.point_may_group && spelling.decimal_mark == 0)));
  const auto decimal = storage::Decimal::Read(number.plain);
  if (may_be_code || (!decimal && !number.has_exponent)) return mark | kSeenCode;
  const bool is_integer =
      decimal && decimal->AsInt64() && !number.has_fraction && !number.has_exponent;
  const unsigned kind = is_integer ? kSeenInteger : decimal ? kSeenFraction : kSeenReal;
  return mark | kind | (is_string ? kSeenString : 0U);
}

char ColumnSurvey::decimal_mark() const {
  const unsigned marks = seen_ & (kSeenPoint | kSeenComma);
  return marks == kSeenPoint ? '.' : marks == kSeenComma ? ',' : '\0';
}

ValueType ColumnSurvey::type() const {
  const bool text_is_stray =
      lead_of_text_ < 0 && (seen_ & (kSeenFraction | kSeenReal | kSeenDate | kSeenClock)) != 0;
  const unsigned seen = seen_ & ~(kSeenPoint | kSeenComma | (text_is_stray ? kSeenText : 0U));
  const auto only = [&](unsigned kinds) { return seen != 0 && (seen & ~kinds) == 0; };
  if (only(kSeenInteger) || only(kSeenBoolean)) return ValueType::kInteger;
  // JSON has decimals as strings, but a string of digits is more often a code.
  if (only(kSeenInteger | kSeenFraction | kSeenString) && (seen & kSeenFraction) != 0) {
    return ValueType::kDecimal;
  }
  if (only(kSeenInteger | kSeenFraction | kSeenReal)) return ValueType::kReal;
  if (only(kSeenDate)) return ValueType::kDate;
  if (only(kSeenDate | kSeenClock)) return ValueType::kInstant;
  if (only(kSeenBlob)) return ValueType::kBlob;
  return (seen & kSeenBlob) != 0 ? ValueType::kAny : ValueType::kText;
}

}  // namespace inkwell::cli

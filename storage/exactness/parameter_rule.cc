#include "storage/exactness/parameter_rule.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>
#include <sqlite3.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "storage/errors.h"
#include "storage/scalars/decimal.h"
#include "storage/scalars/time.h"

namespace inkwell::storage::exactness {
namespace {

// Whether SQLite gives the same decimal back from the number that it makes of it.
bool SurvivesAsNumber(std::string_view text, bool may_stay_integer) {
  constexpr uint64_t kFirstWithSixteenDigits = 1'000'000'000'000'000;
  Decimal decimal = Decimal::Read(text).value_or(Decimal());
  if (may_stay_integer && decimal.AsInt64()) return true;
  for (; decimal.scale > 0 && decimal.coefficient % 10 == 0; --decimal.scale) {
    decimal.coefficient /= 10;
  }
  return decimal.coefficient < kFirstWithSixteenDigits;
}

absl::Status CheckDecimal(const ParameterRule& rule, std::string_view text) {
  ABSL_RETURN_IF_ERROR(rule.refusal_of_decimal);
  const ColumnType* const column = rule.stored_in_number_column;
  if (column != nullptr && !SurvivesAsNumber(text, column->affinity != Affinity::kReal)) {
    return kInvalidValue("the column ", column->FullName(), " would round the decimal ", text, "; ",
                         AdviceForColumn(*column, ExactKind::kDecimal));
  }
  if (rule.made_a_number && !SurvivesAsNumber(text, /*may_stay_integer=*/true)) {
    return kInvalidValue("the decimal ", text,
                         " would be rounded to a number; compare it with decimal_cmp(a, b), or ask "
                         "for floating point with CAST(x AS REAL)");
  }
  return absl::OkStatus();
}

absl::Status CheckGuidStaysText(const ParameterRule& rule, std::string_view text) {
  const ColumnType* const column = rule.stored_in_number_column;
  if ((column == nullptr && !rule.made_a_number) || !LooksLikeNumber(text)) return absl::OkStatus();
  if (column == nullptr) {
    return kInvalidValue("this GUID would be taken for a number; keep GUIDs in TEXT columns");
  }
  return kInvalidValue("the column ", column->FullName(), " would store this GUID as a number; ",
                       AdviceForColumn(*column, ExactKind::kNone));
}

absl::Status CheckBesideExact(const ParameterRule& rule, const Cell& cell) {
  if (const auto* text = std::get_if<std::string_view>(&cell)) return CheckForm(rule.meets, *text);
  if (std::holds_alternative<Null>(cell)) return absl::OkStatus();
  if (rule.meets == ExactKind::kInstant) return kInvalidValue("it must be an instant, or its text");
  const auto* real = std::get_if<double>(&cell);
  if (real != nullptr && rule.stored_in_exact_column != nullptr) {
    return RealInExactColumn(*rule.stored_in_exact_column);
  }
  if (rule.must_be_text || std::holds_alternative<BlobView>(cell) ||
      (real != nullptr && GainsDigitsAsText(*real))) {
    return kInvalidValue("it must be a decimal, or its text");
  }
  return absl::OkStatus();
}

}  // namespace

bool LooksLikeNumber(std::string_view guid) {
  guid = absl::StripAsciiWhitespace(guid);
  const auto all_digits = [](std::string_view digits) {
    return !digits.empty() && std::ranges::all_of(digits, absl::ascii_isdigit);
  };
  const size_t exponent = guid.find_first_of("eE");
  return all_digits(guid.substr(0, exponent)) &&
         (exponent == guid.npos || all_digits(guid.substr(exponent + 1)));
}

bool GainsDigitsAsText(double real) {
  std::array<char, 32> sqlites{};
  sqlite3_snprintf(sqlites.size(), sqlites.data(), "%!.17g", real);
  const std::string written = absl::StrFormat("%.15g", real);
  const std::optional<DecimalText> a = DecimalText::Split(sqlites.data());
  const std::optional<DecimalText> b = DecimalText::Split(written);
  double again = 0;
  return !a || !b ||
         (absl::SimpleAtod(written, &again) && again == real && DecimalText::Compare(*a, *b) != 0);
}

absl::Status CheckForm(ExactKind kind, std::string_view text) {
  const char* const fault = kind == ExactKind::kDecimal
                                ? Decimal::Read(text).error_or(nullptr)
                                : Instant::ReadInSql(text).error_or(nullptr);
  if (fault == nullptr) return absl::OkStatus();
  constexpr size_t kShown = 48;
  return kInvalidValue("'", Excerpt(text, kShown), "' is not ",
                       kind == ExactKind::kDecimal ? "a decimal: " : "an instant: ", fault);
}

absl::Status RealInExactColumn(const ColumnType& column) {
  return kInvalidValue("the column ", column.FullName(),
                       " is exact and takes no REAL; bind a decimal, write the number in quotes, "
                       "or accept its digits with CAST(x AS TEXT)");
}

std::string AdviceForColumn(const ColumnType& column, ExactKind kind) {
  return absl::StrCat("declare it TEXT",
                      kind == ExactKind::kDecimal   ? " COLLATE exact_decimal"
                      : kind == ExactKind::kInstant ? " COLLATE exact_instant"
                                                    : "",
                      column.declared_type.empty() ? "" : " in place of ", column.declared_type);
}

absl::Status ParameterRule::Admit(const Cell& cell, SentAs sent_as) const {
  if (sent_as == SentAs::kDecimal) {
    ABSL_RETURN_IF_ERROR(CheckDecimal(*this, ContentOf(cell)));
    if (meets == ExactKind::kDecimal) return absl::OkStatus();
  } else if (sent_as == SentAs::kGuid) {
    ABSL_RETURN_IF_ERROR(CheckGuidStaysText(*this, ContentOf(cell)));
  } else if (sent_as == SentAs::kLocalTime && meets == ExactKind::kInstant) {
    return kInvalidValue("a time without a zone is not an instant; give it its time zone");
  }
  return meets == ExactKind::kNone ? absl::OkStatus() : CheckBesideExact(*this, cell);
}

}  // namespace inkwell::storage::exactness

#include "storage/exactness/uses.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "storage/errors.h"

namespace inkwell::storage::exactness {
namespace {

constexpr char kCastAdvice[] = "ask for floating point with CAST(x AS REAL)";

bool NeedsCare(const Origin& origin) {
  return origin.IsExact(ExactKind::kDecimal) || origin.IsExact(ExactKind::kInstant);
}

// A parameter's rule says whether it may be.
bool MayBeNumber(const Origin& origin) {
  using enum Origin::Type;
  return !origin.conversions.to_text && (origin.type == kInteger || origin.type == kReal ||
                                         origin.type == kNumeric || origin.type == kUnknown);
}

absl::Status Computed(std::string_view what, std::string_view how, std::string_view twin) {
  return kInexactSql(what, " is exact, and ", how,
                     " would treat it as an integer or in floating point; ",
                     twin.empty() ? "" : absl::StrCat("use ", twin, ", or "), kCastAdvice);
}

absl::Status ComparedWithNumber(const Origin& exact) {
  if (exact.exact == ExactKind::kInstant) {
    return kInexactSql(exact.Name(), " is an instant, and would be compared with a number; use ",
                       "an instant, or compare instant_ticks(t)");
  }
  return kInexactSql(exact.Name(), " is exact, and would be compared with a number; use ",
                     "decimal_cmp(a, b), or make the number a decimal with CAST(x AS TEXT)");
}

// Whether a REAL was written with more digits than survive.
// EXPLAIN shows it with 16, which may be a unit or two off in the last bit.
bool WasRounded(std::string_view shown) {
  double real = 0;
  double with_fifteen = 0;
  return !absl::SimpleAtod(shown, &real) ||
         !absl::SimpleAtod(absl::StrFormat("%.15g", real), &with_fifteen) ||
         GainsDigitsAsText(with_fifteen) ||
         std::abs(real - with_fifteen) >
             2 * std::numeric_limits<double>::epsilon() * std::abs(real);
}

}  // namespace

absl::Status ComparedAsText(std::string_view what, ExactKind kind) {
  const bool decimal = kind == ExactKind::kDecimal;
  return kInexactSql(what, " is exact, and would be compared or sorted as text; add COLLATE ",
                     decimal ? kExactDecimal : kExactInstant,
                     " to the sort key or the left side, or use ",
                     decimal ? "decimal_cmp(a, b)" : "instant_ticks(t)");
}

ParameterRule* Uses::RuleOf(const Origin& origin) const {
  if (origin.type != Origin::Type::kParameter) return nullptr;
  return &verdict_.parameters.at(origin.source->p1 - 1);
}

void Uses::Refuse(absl::Status fault) {
  if (std::exchange(verdict_.only_compares_wrongly, false)) verdict_.fault = std::move(fault);
}

void Uses::RefuseComparison(absl::Status fault) { verdict_.fault.Update(std::move(fault)); }

void Uses::Compute(const Origins& origins, std::string_view how, std::string_view twin) {
  for (const Origin& origin : origins) {
    if (origin.IsExact(ExactKind::kDecimal)) {
      Refuse(Computed(origin.Name(), how, twin));
    } else if (origin.IsExact(ExactKind::kInstant)) {
      Refuse(kInexactSql(origin.Name(), " is an instant, and ", how,
                         " would read only its year; use instant_ticks(t)"));
    } else if (ParameterRule* rule = RuleOf(origin);
               rule != nullptr && rule->refusal_of_decimal.ok()) {
      rule->refusal_of_decimal = Computed("a decimal", how, twin);
    }
  }
}

void Uses::MakeNumber(const Origins& origins) {
  for (const Origin& origin : origins) {
    if (origin.IsExact(ExactKind::kDecimal)) Refuse(ComparedWithNumber(origin));
    if (ParameterRule* rule = RuleOf(origin)) rule->made_a_number = true;
  }
}

void Uses::CastToNumeric(const Origins& origins) {
  Compute(origins, "a CAST to DECIMAL or NUMERIC", "decimal_round(x, digits)");
}

void Uses::Compare(const Origins& a, const Origins& b, std::string_view collation,
                   Affinity affinity) {
  const ExactKind collated_as = KindOfCollation(collation);
  for (const auto& [ours, others] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    if (std::ranges::all_of(*others, [](auto& x) { return x.type == Origin::Type::kNull; }))
      continue;
    if (!MakesNumbers(affinity)) {
      CompareOneWay(*ours, *others, collated_as, affinity == Affinity::kText);
      continue;
    }
    MakeNumber(*ours);
    Origins instants = *ours;  // No affinity makes a number of one.
    std::erase_if(instants, [](const Origin& x) { return !x.IsExact(ExactKind::kInstant); });
    CompareOneWay(instants, *others, collated_as, false);
  }
}

void Uses::CompareOneWay(const Origins& ours, const Origins& others, ExactKind collated_as,
                         bool numbers_become_text) {
  const bool meets_numbers = !numbers_become_text && std::ranges::any_of(others, MayBeNumber);
  bool has_met = false;
  for (const Origin& origin : ours) {
    if (ParameterRule* rule = RuleOf(origin); rule != nullptr && !origin.conversions.to_number) {
      rule->compared_as_text |= collated_as != ExactKind::kDecimal || meets_numbers;
    }
    if (!NeedsCare(origin)) continue;
    if (origin.exact != collated_as) {
      const bool numbers = origin.exact == ExactKind::kDecimal && meets_numbers;
      RefuseComparison(numbers ? ComparedWithNumber(origin)
                               : ComparedAsText(origin.Name(), origin.exact));
    } else if (!std::exchange(has_met, true)) {
      for (const Origin& other : others) Meet(origin, other, numbers_become_text);
    }
  }
}

// The collation is the right one, but it acts only between two texts.
void Uses::Meet(const Origin& exact, const Origin& other, bool numbers_become_text) {
  using enum Origin::Type;
  if (ParameterRule* rule = RuleOf(other)) {
    rule->meets = exact.exact;
    rule->must_be_text |= !numbers_become_text && !other.conversions.to_text;
  } else if (other.type == kText && other.source != nullptr) {
    const absl::Status form = CheckForm(exact.exact, other.source->p4);
    if (!form.ok()) Refuse(WithContext(form, "beside " + exact.Name()));
  } else if (exact.exact == ExactKind::kInstant) {
    if (other.type == kInteger || other.type == kReal) Refuse(ComparedWithNumber(exact));
  } else if (other.type == kReal && other.source != nullptr && WasRounded(other.source->p4)) {
    Refuse(kInexactSql("the number near ", other.source->p4,
                       " has been rounded, and is compared with ", exact.Name(),
                       "; write it in quotes"));
  } else if (!numbers_become_text && MayBeNumber(other)) {
    RefuseComparison(ComparedWithNumber(exact));
  }
}

void Uses::Store(const Origins& origins, const ColumnType& column) {
  for (const Origin& origin : origins) {
    if (column.exact != ExactKind::kNone) StoreExactly(origin, column);
    if (!MakesNumbers(column.affinity)) continue;
    if (ParameterRule* rule = RuleOf(origin)) rule->stored_in_number_column = &column;
    if (!origin.IsExact(ExactKind::kDecimal)) continue;
    Refuse(kInexactSql(origin.Name(), " is exact, and the column ", column.FullName(),
                       " could round it; ", AdviceForColumn(column, ExactKind::kDecimal),
                       ", or ask for a number with CAST(x AS REAL) or CAST(x AS INTEGER)"));
  }
}

void Uses::StoreExactly(const Origin& origin, const ColumnType& column) {
  using enum Origin::Type;
  const bool decimal = column.exact == ExactKind::kDecimal;
  if (origin.type == kNull || origin.IsExact(column.exact) ||
      (decimal && origin.type == kInteger)) {
    return;
  }
  if (ParameterRule* rule = RuleOf(origin); rule != nullptr && !origin.conversions.cast_to_text) {
    rule->meets = column.exact;
    rule->stored_in_exact_column = &column;
  } else if (decimal && (origin.type == kReal || origin.type == kNumeric) &&
             !origin.conversions.cast_to_text) {
    Refuse(RealInExactColumn(column));
  } else if (origin.type != kText || origin.source == nullptr ||
             !CheckForm(column.exact, origin.source->p4).ok()) {
    if (!std::ranges::contains(verdict_.unproven_columns, &column)) {
      verdict_.unproven_columns.push_back(&column);
    }
  }
}

}  // namespace inkwell::storage::exactness

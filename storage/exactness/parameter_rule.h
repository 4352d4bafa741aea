#pragma once

#include <absl/status/status.h>

#include <string>

#include "storage/exactness/tables.h"
#include "storage/sqlite/cell.h"

namespace inkwell::storage::exactness {

// What a caller has said that a text is.
enum class SentAs { kItself, kDecimal, kGuid, kLocalTime };

// Whether SQLite would take the GUID for a number, where it is given the chance.
bool LooksLikeNumber(std::string_view guid);

// Fails with kInvalidValue unless `text` has a form that columns of this kind take.
absl::Status CheckForm(ExactKind kind, std::string_view text);

// SQLite compares a REAL with a decimal as text of up to 17 digits. Whether that adds digits to a
// number that was written with at most 15.
bool GainsDigitsAsText(double real);

// Why a REAL is not stored in an exact column.
absl::Status RealInExactColumn(const ColumnType& column);

// What to declare in place of a column's type, as "declare it TEXT …".
std::string AdviceForColumn(const ColumnType& column, ExactKind kind);

// What a statement does with one parameter, and so which values it may be given.
struct ParameterRule {
  absl::Status Admit(const Cell& cell, SentAs sent_as) const;

  // For a decimal or a GUID.
  absl::Status refusal_of_decimal;
  bool compared_as_text = false;  // A decimal is right only with WithParametersAsDecimals.
  bool made_a_number = false;     // By an affinity or a cast, which is right for some values.
  const ColumnType* stored_in_number_column = nullptr;

  // For any value.
  ExactKind meets = ExactKind::kNone;  // It is compared with or stored as one of these.
  bool must_be_text = false;
  const ColumnType* stored_in_exact_column = nullptr;
};

}  // namespace inkwell::storage::exactness

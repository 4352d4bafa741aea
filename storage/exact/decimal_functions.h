// SQLite's callbacks for decimals.
#pragma once

#include <optional>

#include "storage/exact/sql_values.h"
#include "storage/scalars/decimal.h"

namespace inkwell::storage {

// Nothing, with the statement failed, unless the value is an integer or the text of a decimal.
std::optional<Decimal> DecimalArgument(sqlite3_context* context, sqlite3_value* value);

void DecimalAdd(sqlite3_context* context, int count, Arguments arguments);
void DecimalSub(sqlite3_context* context, int count, Arguments arguments);
void DecimalMul(sqlite3_context* context, int count, Arguments arguments);
void DecimalCmp(sqlite3_context* context, int count, Arguments arguments);
void DecimalDiv(sqlite3_context* context, int count, Arguments arguments);
void DecimalRound(sqlite3_context* context, int count, Arguments arguments);
void DecimalAbs(sqlite3_context* context, int count, Arguments arguments);

// With one argument the sum, and with more the mean.
extern const WindowFunction kDecimalSumOrMean;

}  // namespace inkwell::storage

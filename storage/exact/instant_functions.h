// SQLite's callbacks for instants.
#pragma once

#include "storage/exact/sql_values.h"

namespace inkwell::storage {

void InstantTicks(sqlite3_context* context, int count, Arguments arguments);
void InstantTrunc(sqlite3_context* context, int count, Arguments arguments);
void InstantDate(sqlite3_context* context, int count, Arguments arguments);

}  // namespace inkwell::storage

#pragma once

struct sqlite3;

namespace inkwell::storage {

inline constexpr char kSeriesName[] = "generate_series";

// Adds the table function generate_series(start, stop, step), and gives SQLite's result code.
int AddSeries(sqlite3* connection);

}  // namespace inkwell::storage

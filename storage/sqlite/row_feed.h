#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <optional>
#include <span>
#include <string>

#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// A virtual table that hands rows to a statement, and is empty at all other times. One for each
// connection; see Connection::Local.
class RowFeed {
 public:
  // Gives the next row, valid until it is asked again, or an empty one at the end.
  using NextRow = absl::FunctionRef<absl::StatusOr<std::span<const Cell>>()>;

  static constexpr size_t kMaxColumns = 256;

  absl::Status Install(Connection& connection);

  // The SELECT of rows with this many cells.
  static std::string Select(size_t columns);

  // Runs `statement`, which reads that SELECT once and returns nothing.
  absl::Status Feed(NextRow next_row, Statement& statement);

 private:
  struct Table;

  static const sqlite3_module kModule;

  int Advance();

  std::optional<NextRow> next_row_;
  absl::StatusOr<std::span<const Cell>> row_;
};

}  // namespace inkwell::storage

#pragma once

#include <absl/status/status.h>

#include <span>

#include "storage/exactness/tables.h"

struct sqlite3;

namespace inkwell::storage {

// While it lives, it looks at each value that the connection stores in one of `columns`, which are
// exact. SQLite lets it stop nothing, so the statement must be undone if it has found a bad one.
class NewValueCheck {
 public:
  NewValueCheck(sqlite3* connection, std::span<const exactness::ColumnType* const> columns);
  NewValueCheck(const NewValueCheck&) = delete;
  ~NewValueCheck();

  const absl::Status& status() const { return status_; }

 private:
  absl::Status Check(const exactness::ColumnType& column) const;

  sqlite3* const connection_;
  const std::span<const exactness::ColumnType* const> columns_;
  absl::Status status_;
};

}  // namespace inkwell::storage

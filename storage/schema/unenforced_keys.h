// Switches SQLite's enforcement of foreign keys off. Only a ForeignKeyGuard makes that safe for a
// statement that runs.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <string_view>

#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// Unlike the PRAGMA, this works inside a transaction. Each switch makes SQLite compile statements
// again before they next run.
class UnenforcedKeys {
 public:
  explicit UnenforcedKeys(Connection& connection);
  UnenforcedKeys(const UnenforcedKeys&) = delete;
  ~UnenforcedKeys();

 private:
  Connection& connection_;
  int were_enforced_ = 1;
};

absl::Status WithoutForeignKeys(Connection& connection, absl::FunctionRef<absl::Status()> run);

// Prepares a user's statement. For a DROP TABLE, SQLite also compiles the cascades, which will not
// run, so this does not hold their errors against it.
absl::StatusOr<Statement> PrepareForGuard(Connection& connection, std::string_view sql);

}  // namespace inkwell::storage

#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "storage/schema/foreign_key_guard.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// A caller's savepoints in its open transaction. Depths count from 0, the outermost. SQLite knows
// each by its depth, so no caller's text becomes SQL.
class Savepoints {
 public:
  Savepoints(Connection& connection, ForeignKeyGuard& keys)
      : connection_(connection), keys_(keys) {}

  size_t size() const { return open_.size(); }

  absl::Status Open(const std::string& name);

  // Of the innermost with this name.
  absl::StatusOr<size_t> DepthOf(const std::string& name) const;

  // The savepoint itself stays open.
  absl::Status RollBackTo(size_t depth);
  absl::Status ReleaseFrom(size_t depth);

 private:
  struct Savepoint {
    std::string name;
    ForeignKeyGuard::Mark keys;
  };

  Connection& connection_;
  ForeignKeyGuard& keys_;
  std::vector<Savepoint> open_;
};

}  // namespace inkwell::storage

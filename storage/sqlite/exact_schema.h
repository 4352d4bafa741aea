#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/status/statusor.h>

#include <memory>
#include <optional>
#include <string>

#include "storage/exactness/tables.h"

namespace inkwell::storage {

class Connection;

// The tables whose definitions may have an exact column or function.
absl::StatusOr<std::vector<std::string>> TablesWithExactSql(Connection& connection);

// Empty for a table that does not exist.
absl::StatusOr<exactness::TableType> ReadTableType(Connection& connection,
                                                   const std::string& table);

// What one connection has read of its schema for the sake of exact values. Replace it when the
// schema changes.
class ExactSchema {
 public:
  absl::StatusOr<bool> HasExactSql(Connection& connection, std::string_view table);

  // These are null if there is no such thing.
  absl::StatusOr<std::shared_ptr<const exactness::Btree>> BtreeAt(Connection& connection,
                                                                  int root_page);
  absl::StatusOr<std::shared_ptr<const exactness::TableType>> TableOfTrigger(
      Connection& connection, std::string_view trigger);

 private:
  absl::StatusOr<std::shared_ptr<const exactness::TableType>> Table(Connection& connection,
                                                                    const std::string& name);

  std::optional<absl::flat_hash_set<std::string>> with_exact_sql_;
  absl::flat_hash_map<std::string, std::shared_ptr<const exactness::TableType>> tables_;
  absl::flat_hash_map<int, std::shared_ptr<const exactness::Btree>> btrees_;
};

}  // namespace inkwell::storage

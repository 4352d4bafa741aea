// Finds what is wrong with foreign keys by reading the schema and the rows.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <string>
#include <string_view>
#include <vector>

#include "storage/sqlite/connection.h"

namespace inkwell::storage {

struct ForeignKey {
  std::string child;
  std::string parent;
  bool parent_exists = false;
  bool may_be_deferred = false;
  std::string orphans_query;  // Gives each value that has no parent row, and how many rows hold it.
};

// An orphan is known by its parent and its value: a rebuild may change rowids and the child's name.
struct KeyFault {
  enum class Kind { kMissingParent, kNoParentKey, kOrphans };

  Kind kind;
  std::string table;  // The child for kNoParentKey, and otherwise the parent.
  std::string value;  // Of orphans.
  int64_t count = 1;
  std::string description;
};

// Whether a foreign key has `table` as its parent. It reads no rows.
absl::StatusOr<bool> IsReferenced(Connection& connection, std::string_view table);

// Reads all rows of the children of the keys that are `wanted`.
absl::StatusOr<std::vector<KeyFault>> FindKeyFaults(
    Connection& connection, absl::FunctionRef<bool(const ForeignKey&)> wanted);

}  // namespace inkwell::storage

#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <utility>
#include <vector>

#include "storage/relations/layout.h"

namespace inkwell::storage::relations {

// A compiled query with its latest statements. It belongs to one connection.
class CachedQuery {
 public:
  // Compiles `query`, unless this connection has, and what that read from the file still holds.
  // For readers only: a rollback lets a schema version come again.
  static absl::StatusOr<std::shared_ptr<CachedQuery>> Get(Connection& connection,
                                                          const v1::RelationQuery& query);

  explicit CachedQuery(CompiledQuery compiled) : compiled_(std::move(compiled)) {}

  const CompiledQuery& compiled() const { return compiled_; }
  absl::StatusOr<std::shared_ptr<const Layout>> LayoutFor(Connection& connection,
                                                          const Variant& variant);

 private:
  const CompiledQuery compiled_;
  std::vector<std::pair<Variant, std::shared_ptr<const Layout>>> layouts_;
};

}  // namespace inkwell::storage::relations

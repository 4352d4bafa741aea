// Proves a query tree, node by node.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "inkwell/v1/relation.pb.h"
#include "storage/relations/compilation.h"

namespace inkwell::storage::relations {

struct CompiledQuery {
  std::span<const OrderKey> order() const {
    return scope.order ? *scope.order : std::span<const OrderKey>();
  }

  Scope scope;                           // Its one binding is the result.
  std::vector<v1::Contract> parameters;  // Those that it uses, as declared.
  uint32_t limit = 0;
  Dependencies dependencies;
};

// It reads entity mappings and indexes in the open transaction.
absl::StatusOr<CompiledQuery> CompileQuery(Connection& connection, const v1::RelationQuery& query);

}  // namespace inkwell::storage::relations

// Keyset paging. A cursor holds the sort keys of a page's last row, and a digest of its query.
#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <string>
#include <vector>

#include "inkwell/v1/relation.pb.h"
#include "storage/relations/scope.h"

namespace inkwell::storage::relations {

// The parameter that takes the cursor's value for a sort key. No user's can have its name.
std::string CursorParameter(size_t key);

// That a row comes strictly after a cursor, of which `is_null` says which values are NULL. The
// others are parameters.
Sql AfterCursor(std::span<const OrderKey> order, const std::vector<bool>& is_null);

std::string WriteCursor(const v1::RunRelationRequest& request, v1::Row position);

// The position in `request.cursor()`: a value that fits each key of `order`.
absl::StatusOr<v1::Row> ReadCursor(const v1::RunRelationRequest& request,
                                   std::span<const OrderKey> order);

}  // namespace inkwell::storage::relations

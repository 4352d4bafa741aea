// Reading entities, in the open transaction.
#pragma once

#include <absl/status/statusor.h>

#include <string_view>

#include "storage/entities/mapping.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

absl::Status GetEntity(Connection& connection, const v1::GetEntityRequest& request,
                       v1::GetEntityResponse& response);

// The page ends before an entity that would take it past `max_bytes`, unless that is its first.
absl::Status ListEntities(Connection& connection, const v1::ListEntitiesRequest& request,
                          size_t max_bytes, v1::ListEntitiesResponse& response);

// Whether any partition has a row, of any shape, with this stored id.
absl::StatusOr<bool> EntityExists(Connection& connection, const Mapping& mapping,
                                  std::string_view id);

}  // namespace inkwell::storage

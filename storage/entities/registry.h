// The mappings that are stored in the file.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string_view>

#include "storage/entities/mapping.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// Fails with kUnknownEntityType. Cheap after the first call in a transaction. Each connection has
// its own copy: compare Mapping::stored() to see whether two are the same.
absl::StatusOr<std::shared_ptr<const Mapping>> GetMapping(Connection& connection,
                                                          std::string_view name);

// It may run a migration, so it needs the writer to itself.
absl::Status RegisterEntity(Connection& connection, const v1::RegisterEntityRequest& request,
                            v1::RegisterEntityResponse& response);

absl::Status ListEntityTypes(Connection& connection, const v1::ListEntityTypesRequest& request,
                             v1::ListEntityTypesResponse& response);

}  // namespace inkwell::storage

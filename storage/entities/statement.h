// Entity operations as statements of an Execute or a transaction.
#pragma once

#include <absl/status/status.h>

#include "inkwell/v1/statement.pb.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

inline bool WritesEntities(const v1::Statement& statement) {
  return statement.has_upsert_entities() || statement.has_delete_entity();
}

inline bool IsEntityStatement(const v1::Statement& statement) {
  return WritesEntities(statement) || statement.has_get_entity() || statement.has_list_entities();
}

// A page of a listing ends early to stay within `bytes_left`. After a failure, roll back.
absl::Status RunEntityStatement(Connection& connection, const v1::Statement& statement,
                                size_t bytes_left, v1::StatementResult& result);

}  // namespace inkwell::storage

// Running the statements of a request, in the open transaction.
#pragma once

#include <absl/status/statusor.h>

#include "inkwell/v1/database.pb.h"
#include "storage/schema/foreign_key_guard.h"
#include "storage/sql/binder.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

using Statements = google::protobuf::RepeatedPtrField<v1::Statement>;

// Whether the request needs the writer. It compiles the statements up to the first that writes;
// a read-only connection will do.
absl::StatusOr<bool> Writes(Connection& connection, const v1::ExecuteRequest& request);

// Fails if the results would take more than `max_bytes`. After a failure, roll back.
absl::Status RunStatements(Connection& connection, ForeignKeyGuard& keys,
                           const Statements& statements, size_t max_bytes, Results& results);

// A request with an idempotency key needs its HashRequest, and the writer. Its `emit` must have
// passed CheckEnvelopes.
absl::Status Execute(Connection& connection, const v1::ExecuteRequest& request,
                     std::string_view request_hash, size_t max_bytes,
                     v1::ExecuteResponse& response);

}  // namespace inkwell::storage

// Idempotency keys: what committed under each, kept for Settings::idempotency_key_lifetime.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "inkwell/v1/statement.pb.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// Tells an exact retry from another request. It needs no connection, so do it before the queue.
std::string HashRequest(const v1::ExecuteRequest& request);

// Fills `response` from what is stored under `key`, or else by `run`, and stores that.
absl::Status RunOnce(Connection& connection, std::string_view key, std::string_view request_hash,
                     v1::ExecuteResponse& response, absl::FunctionRef<absl::Status()> run);

// Stores `key` with the open interactive transaction. Fails if one has committed under it.
absl::Status ClaimTransactionKey(Connection& connection, std::string_view key);

// Removes a few expired keys, and says whether more may be left.
absl::StatusOr<bool> RemoveExpiredKeys(Connection& connection);

}  // namespace inkwell::storage

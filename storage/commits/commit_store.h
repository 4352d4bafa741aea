// Conditional writes with a receipt, in the table of the .NET adapter.
#pragma once

#include <absl/status/status.h>

#include "inkwell/v1/commit.pb.h"
#include "storage/commits/intent.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// An intent whose guards are not among its writes does not touch the connection.
absl::Status Commit(Connection& connection, const Intent& intent, v1::CommitResponse& response);

absl::Status Reconcile(Connection& connection, const v1::ReconcileRequest& request,
                       v1::ReconcileResponse& response);

absl::Status GetItem(Connection& connection, const v1::GetItemRequest& request,
                     v1::GetItemResponse& response);

}  // namespace inkwell::storage

// What a writing connection does about its WAL.
#pragma once

#include <absl/status/status.h>

#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// Makes durable what an earlier process has left in the WAL, before anyone is shown it. After a
// kill or a failed sync, it may be in the kernel's cache alone. Waits for no other process.
absl::Status SecureWal(Connection& connection);

// Commits the open write transaction. Fails with kOutcomeUnknown if the commit may be in the WAL
// all the same; after any other failure it is not. For `defer_sync`, see CommitThroughLayer.
absl::Status CommitToWal(Connection& connection, bool defer_sync);

absl::Status CommitMayBeStored(std::string_view cause);

// Keeps the connection from copying and deleting the WAL when it closes.
void KeepWalOnClose(Connection& connection);

}  // namespace inkwell::storage

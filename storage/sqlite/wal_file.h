// A layer over SQLite's file access that makes commits cheaper, and no less durable:
//
// - It syncs the WAL with fdatasync, since a commit does not depend on the file's times.
// - It joins the frames of a commit, which SQLite writes with two system calls each.
// - It extends the WAL ahead of small commits, since syncing a file that has grown also waits for
//   the file system's journal. SQLite ignores whatever follows the last valid frame.
//
// It also sees how far a failed commit has got, which SQLite does not tell.
#pragma once

#include <absl/status/status.h>

#include "storage/settings.h"

namespace inkwell::storage {

class Connection;

// The size at which the WAL is due to be started over.
inline size_t UsualWalSize(const Settings& settings) {
  return std::min(64 * kMiB, settings.max_wal_size / 4);
}

// Registers the layer over the default VFS, the first time, and gives its name.
const char* WalLayerName();

// Makes durable what an earlier process has left in the WAL, before anyone is shown it. After a
// kill or a failed sync, it may be in the kernel's cache alone. Waits for no other process.
absl::Status SecureWal(Connection& connection);

// Commits the open write transaction. Fails with kOutcomeUnknown if the commit may be in the WAL
// all the same; after any other failure it is not.
absl::Status CommitToWal(Connection& connection);

// Whether a sync of the WAL has ever failed on this connection.
bool WalSyncFailed(Connection& connection);

// Keeps the connection from copying and deleting the WAL when it closes.
void KeepWalOnClose(Connection& connection);

}  // namespace inkwell::storage

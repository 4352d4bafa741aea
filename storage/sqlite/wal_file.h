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

// What the layer asks about the WAL's file, on the writer's thread and under the write lock.
class WalPolicy {
 public:
  // How far the file may be extended ahead of the commits.
  virtual int64_t UsualSize() const = 0;

  // Whether to drop the old frames when the WAL starts over, in place of overwriting them in turn.
  virtual bool ShouldCut(int64_t file_size) = 0;

 protected:
  ~WalPolicy() = default;
};

// Registers the layer over the default VFS, the first time, and gives its name.
const char* WalLayerName();

// Makes durable what an earlier process has left in the WAL, before anyone is shown it. After a
// kill or a failed sync, it may be in the kernel's cache alone. Waits for no other process.
absl::Status SecureWal(Connection& connection);

// `policy` must outlive the connection's last write.
void SetWalPolicy(Connection& connection, WalPolicy& policy);

// Commits the open write transaction. Fails with kOutcomeUnknown if the commit may be in the WAL
// all the same; after any other failure it is not.
absl::Status CommitToWal(Connection& connection);

// Whether a sync of the WAL has ever failed on this connection.
bool WalSyncFailed(Connection& connection);

// Keeps the connection from copying and deleting the WAL when it closes.
void KeepWalOnClose(Connection& connection);

}  // namespace inkwell::storage

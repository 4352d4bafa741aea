// A layer over SQLite's file access that makes commits cheaper, and no less durable:
//
// - It syncs the WAL with fdatasync, since a commit does not depend on the file's times.
// - It joins the frames of a commit, which SQLite writes with two system calls each.
// - It extends the WAL ahead of small commits, since syncing a file that has grown also waits for
//   the file system's journal. SQLite ignores whatever follows the last valid frame.
//
// It also sees how far a failed commit has got, which SQLite does not tell.
#pragma once

#include <absl/functional/function_ref.h>

#include "storage/settings.h"

struct sqlite3;

namespace inkwell::storage {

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

// The rest is about the WAL of a connection that was opened through the layer. Each does nothing if
// the connection has none open.

// `policy` must outlive the connection's last write.
void SetWalPolicy(sqlite3* connection, WalPolicy& policy);

// Syncs the file, and gives SQLite's result code. After a failed sync the kernel takes the pages
// for stored, so only a `rewrite` has them synced. That needs the write lock.
int SyncWholeWal(sqlite3* connection, bool rewrite);

// Has `commit` run COMMIT and say whether that succeeded. Says whether the commit may be in the
// WAL.
bool CommitThroughLayer(sqlite3* connection, Durability durability,
                        absl::FunctionRef<bool()> commit);

// Whether a sync has ever failed.
bool WalSyncFailed(sqlite3* connection);

}  // namespace inkwell::storage

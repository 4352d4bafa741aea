// A layer over SQLite's file access that makes commits cheaper, and no less durable:
//
// - It syncs the WAL with fdatasync, since a commit does not depend on the file's times.
// - It joins the frames of a commit, which SQLite writes with two system calls each.
// - It extends the WAL ahead of small commits, since syncing a file that has grown also waits for
//   the file system's journal. SQLite ignores whatever follows the last valid frame.
// - It can leave the sync of a commit to another thread, and notes which reads depend on that.
//
// It also sees how far a failed commit has got, which SQLite does not tell.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>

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

// Numbers the commits whose syncs were deferred, from 1.
using SyncTicket = uint64_t;

// Takes the syncs of commits that SQLite publishes without waiting for them. Thread-safe.
class DeferredSyncs {
 public:
  // The commit has been written from `offset` on, and is about to be published.
  virtual void Add(int descriptor, int64_t offset) = 0;

  // Waits for those that were added, and says whether all succeeded.
  virtual bool AwaitAll() = 0;

  // What must be synced for the WAL's bytes before `end` to be durable. 0 if they are.
  virtual SyncTicket TicketFor(int64_t end) const = 0;

 protected:
  ~DeferredSyncs() = default;
};

// Registers the layer over the default VFS, the first time, and gives its name.
const char* WalLayerName();

// The rest is about the WAL of a connection that was opened through the layer. Each does nothing if
// the connection has none open.

// `policy` must outlive the connection's last write.
void SetWalPolicy(sqlite3* connection, WalPolicy& policy);

// From now on each sync by the connection first waits for `syncs`, and fails if they did, so no
// checkpoint copies a commit that may be lost. False if it has no WAL open.
[[nodiscard]] bool SetDeferredSyncs(sqlite3* connection, DeferredSyncs& syncs);

// What must be synced for all that the connection has ever read to be durable. It may have cached
// any of that.
SyncTicket TicketOfReads(sqlite3* connection);

// Syncs the file, and gives SQLite's result code. After a failed sync the kernel takes the pages
// for stored, so only a `rewrite` has them synced. That needs the write lock.
int SyncWholeWal(sqlite3* connection, bool rewrite);

// Has `commit` run COMMIT and say whether that succeeded. Says whether the commit may be in the
// WAL. With `defer_sync`, its sync may go to the connection's DeferredSyncs.
bool CommitThroughLayer(sqlite3* connection, Durability durability, bool defer_sync,
                        absl::FunctionRef<bool()> commit);

// Whether a sync that was not deferred has ever failed.
bool WalSyncFailed(sqlite3* connection);

}  // namespace inkwell::storage

#include "storage/hooks/wal_file.h"

#include <absl/log/check.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <string>

#include "storage/hooks/vfs_layer.h"

namespace inkwell::storage {
namespace {

constexpr size_t kLargestWrite = 124 * kKiB;  // SQLite's Unix VFS takes less than 128 KiB at once.
constexpr size_t kExtension = 8 * kLargestWrite;
constexpr size_t kSmallCommit = 64 * kKiB;
constexpr int64_t kHeaderSize = 32;
constexpr int64_t kFarthest = INT64_MAX;

// SQLite's Unix VFS answers EIO with a code that reaches us as "the file is malformed". That VFS
// has one table of methods for databases, and one for all other files.
template <bool kIsDatabase>
void TellFailedReadsFromDamage(sqlite3_file& file) {
  static const sqlite3_io_methods* const kBelow = file.pMethods;
  static const sqlite3_io_methods kMethods = [] {
    sqlite3_io_methods methods = *kBelow;
    methods.xRead = [](sqlite3_file* self, void* data, int size, sqlite3_int64 offset) {
      const int code = kBelow->xRead(self, data, size, offset);
      return code == SQLITE_IOERR_CORRUPTFS ? SQLITE_IOERR_READ : code;
    };
    return methods;
  }();
  if (file.pMethods == kBelow) file.pMethods = &kMethods;
}

int OpenTellingFailedReads(sqlite3_vfs* layer, const char* path, sqlite3_file* file, int flags,
                           int* out_flags) {
  const int code = OpenBelow(layer, path, file, flags, out_flags);
  if (code != SQLITE_OK) return code;
  (flags & SQLITE_OPEN_MAIN_DB) != 0 ? TellFailedReadsFromDamage<true>(*file)
                                     : TellFailedReadsFromDamage<false>(*file);
  return code;
}

// The memory that SQLite provides holds this, and then the file of the VFS below.
class WalFile : public sqlite3_file {
 public:
  static int Open(sqlite3_vfs* layer, const char* path, sqlite3_file* memory, int flags,
                  int* out_flags) {
    if ((flags & SQLITE_OPEN_WAL) == 0)
      return OpenTellingFailedReads(layer, path, memory, flags, out_flags);
    auto* inner = reinterpret_cast<sqlite3_file*>(static_cast<WalFile*>(memory) + 1);
    memory->pMethods = nullptr;
    const int code = OpenTellingFailedReads(layer, path, inner, flags, out_flags);
    if (code == SQLITE_OK) new (memory) WalFile(inner, path);
    return code;
  }

  // Null if the connection has no WAL open.
  static WalFile* Of(sqlite3* connection) {
    sqlite3_file* file = nullptr;
    sqlite3_file_control(connection, "main", SQLITE_FCNTL_JOURNAL_POINTER,
                         static_cast<void*>(&file));
    return file != nullptr && file->pMethods == &kMethods ? static_cast<WalFile*>(file) : nullptr;
  }

  // Between these, the caller holds the write lock.
  void BeginCommit(Durability durability, bool defer_sync) {
    committing_ = true;
    deferring_ = defer_sync && syncs_ != nullptr;
    // Without a sync, nothing would tell us to write the frames before SQLite publishes them.
    joining_ = durability == Durability::kFull;
    may_hold_commit_ = false;
    commit_bytes_ = 0;
  }
  // Says whether all was written. The rest is dropped: the lock has gone, and its place with it.
  bool EndCommit() {
    committing_ = joining_ = deferring_ = false;
    first_written_ = kFarthest;
    const bool complete = pending_.empty();
    pending_.clear();
    return complete;
  }

  int Secure(bool rewrite) {
    sqlite3_int64 size = 0;
    int code = inner_->pMethods->xFileSize(inner_, &size);
    if (size == 0) return code;
    std::string bytes(kLargestWrite, '\0');
    for (int64_t offset = 0; rewrite && code == SQLITE_OK && offset < size;
         offset += kLargestWrite) {
      const int count = static_cast<int>(std::min<int64_t>(kLargestWrite, size - offset));
      code = inner_->pMethods->xRead(inner_, bytes.data(), count, offset);
      if (code == SQLITE_OK) code = WriteNow(bytes.data(), count, offset);
    }
    // Some file systems need room to overwrite, and a full disk must not keep reads from starting.
    return code == SQLITE_OK || code == SQLITE_FULL ? SyncNow(SQLITE_SYNC_NORMAL) : code;
  }

  void set_policy(WalPolicy& policy) { policy_ = &policy; }
  void set_syncs(DeferredSyncs& syncs) {
    syncs_ = &syncs;
    ticket_of_reads_ = syncs.TicketFor(kFarthest);
  }
  SyncTicket ticket_of_reads() const { return ticket_of_reads_; }

  // Of the latest commit.
  bool may_hold_commit() const { return may_hold_commit_; }
  bool sync_failed() const { return sync_failed_; }

 private:
  WalFile(sqlite3_file* inner, const char* path)
      : sqlite3_file{&kMethods}, inner_(inner), path_(path) {}

  static WalFile& From(sqlite3_file* file) { return *static_cast<WalFile*>(file); }

  // Any other use of the file sees the pending bytes.
  template <auto kMethod, typename... Arguments>
  static int AfterFlush(sqlite3_file* file, Arguments... arguments) {
    WalFile& self = From(file);
    const int code = self.Flush();
    return code != SQLITE_OK ? code : (self.inner_->pMethods->*kMethod)(self.inner_, arguments...);
  }
  template <auto kMethod, typename... Arguments>
  static int Forward(sqlite3_file* file, Arguments... arguments) {
    return (From(file).inner_->pMethods->*kMethod)(From(file).inner_, arguments...);
  }

  static int Close(sqlite3_file* file) {
    const int code = Forward<&sqlite3_io_methods::xClose>(file);
    if (From(file).descriptor_ >= 0) close(From(file).descriptor_);
    From(file).~WalFile();
    return code;
  }

  // SQLite empties a connection's cache after each commit of another, so a page that an unsynced
  // commit has changed always comes through here.
  static int Read(sqlite3_file* file, void* data, int size, sqlite3_int64 offset) {
    WalFile& self = From(file);
    if (self.syncs_ != nullptr) {
      self.ticket_of_reads_ =
          std::max(self.ticket_of_reads_, self.syncs_->TicketFor(offset + size));
    }
    return AfterFlush<&sqlite3_io_methods::xRead>(file, data, size, offset);
  }

  static int Write(sqlite3_file* file, const void* data, int size, sqlite3_int64 offset) {
    WalFile& self = From(file);
    self.first_written_ = std::min<int64_t>(self.first_written_, offset);
    if (offset == 0) {
      if (const int code = self.StartOver(); code != SQLITE_OK) return code;
    }
    if (!self.joining_) return self.WriteNow(data, size, offset);
    if (offset != self.pending_end_ || self.pending_.size() + size > kLargestWrite) {
      if (const int code = self.Flush(); code != SQLITE_OK) return code;
    }
    self.pending_.append(static_cast<const char*>(data), size);
    self.pending_end_ = offset + size;
    self.commit_bytes_ += size;
    return SQLITE_OK;
  }

  static int Sync(sqlite3_file* file, int flags) {
    WalFile& self = From(file);
    if (const int code = self.Flush(); code != SQLITE_OK) return code;
    // Until a new header is synced, a power failure may bring the old WAL back. Zeros in the middle
    // of that would have its first commits applied over the later ones in the database.
    const bool header_is_synced = self.pending_end_ > kHeaderSize;
    if (self.joining_ && header_is_synced && self.commit_bytes_ <= kSmallCommit) self.ExtendAhead();
    if (!self.deferring_ || !header_is_synced || self.descriptor_ < 0) return self.SyncNow(flags);
    self.syncs_->Add(self.descriptor_, self.first_written_);
    return SQLITE_OK;
  }

  // Before a new header is written. All of the old frames are in the database, and synced there.
  int StartOver() {
    known_size_ = 0;
    sqlite3_int64 size = 0;
    int code = inner_->pMethods->xFileSize(inner_, &size);
    if (code != SQLITE_OK || size <= kHeaderSize) return code;
    if (policy_ == nullptr || !policy_->ShouldCut(size)) return SQLITE_OK;
    code = inner_->pMethods->xTruncate(inner_, kHeaderSize);
    return code == SQLITE_OK ? SyncNow(SQLITE_SYNC_NORMAL) : code;
  }

  int SyncNow(int flags) {
    int code = SQLITE_OK;
    // The kernel reports a failure only once for each descriptor, so its syncs must not overlap.
    if (syncs_ != nullptr && !syncs_->AwaitAll()) {
      code = SQLITE_IOERR_FSYNC;
    } else if (descriptor_ >= 0) {
      if (fdatasync(descriptor_) != 0) code = SQLITE_IOERR_FSYNC;
    } else {
      // SQLite's own first sync also syncs the directory. It keeps no locks on the WAL, so a second
      // descriptor is harmless.
      descriptor_ = open(path_, O_WRONLY | O_CLOEXEC);
      code = inner_->pMethods->xSync(inner_, flags);
    }
    sync_failed_ |= code != SQLITE_OK;
    return code;
  }

  int WriteNow(const void* data, int size, int64_t offset) {
    const int code = inner_->pMethods->xWrite(inner_, data, size, offset);
    if (committing_) may_hold_commit_ = code == SQLITE_OK || !CutAt(offset);
    return code;
  }

  // A write that failed may still complete a commit, with the bytes that arrived and those that
  // were there before. Nothing from its offset on is committed, so that can go.
  bool CutAt(int64_t offset) {
    const int cause = errno;
    known_size_ = 0;
    const bool cut = inner_->pMethods->xTruncate(inner_, offset) == SQLITE_OK &&
                     SyncNow(SQLITE_SYNC_NORMAL) == SQLITE_OK;
    errno = cause;
    return cut;
  }

  int Flush() {
    if (pending_.empty()) return SQLITE_OK;
    const int size = static_cast<int>(pending_.size());
    const int code = WriteNow(pending_.data(), size, pending_end_ - size);
    pending_.clear();
    return code;
  }

  // A failure costs only speed.
  void ExtendAhead() {
    const auto has_room = [&] { return pending_end_ + int64_t{kSmallCommit} <= known_size_; };
    if (has_room() || policy_ == nullptr) return;
    if (pending_end_ + int64_t{kExtension} > policy_->UsualSize()) return;
    if (inner_->pMethods->xFileSize(inner_, &known_size_) != SQLITE_OK || has_room()) return;
    const std::string zeros(kLargestWrite, '\0');
    for (size_t added = 0; added < kExtension; added += kLargestWrite) {
      if (inner_->pMethods->xWrite(inner_, zeros.data(), kLargestWrite, known_size_) != SQLITE_OK)
        return;
      known_size_ += kLargestWrite;
    }
  }

  static const sqlite3_io_methods kMethods;

  sqlite3_file* const inner_;
  const char* const path_;  // SQLite keeps it until the file is closed.
  int descriptor_ = -1;
  bool sync_failed_ = false;
  bool committing_ = false;
  bool joining_ = false;
  bool deferring_ = false;
  bool may_hold_commit_ = false;
  int64_t first_written_ = kFarthest;  // Since the last commit.
  DeferredSyncs* syncs_ = nullptr;
  SyncTicket ticket_of_reads_ = 0;
  std::string pending_;
  int64_t pending_end_ = 0;
  size_t commit_bytes_ = 0;
  WalPolicy* policy_ = nullptr;
  sqlite3_int64 known_size_ = 0;
};

const sqlite3_io_methods WalFile::kMethods = {
    .iVersion = 1,
    .xClose = Close,
    .xRead = Read,
    .xWrite = Write,
    .xTruncate = AfterFlush<&sqlite3_io_methods::xTruncate>,
    .xSync = Sync,
    .xFileSize = AfterFlush<&sqlite3_io_methods::xFileSize>,
    .xLock = Forward<&sqlite3_io_methods::xLock>,
    .xUnlock = Forward<&sqlite3_io_methods::xUnlock>,
    .xCheckReservedLock = Forward<&sqlite3_io_methods::xCheckReservedLock>,
    .xFileControl = Forward<&sqlite3_io_methods::xFileControl>,
    .xSectorSize = Forward<&sqlite3_io_methods::xSectorSize>,
    .xDeviceCharacteristics = Forward<&sqlite3_io_methods::xDeviceCharacteristics>,
};

}  // namespace

const char* WalLayerName() {
  static constexpr VfsLayer kLayer{"inkwell", sizeof(WalFile), WalFile::Open};
  static std::once_flag once;
  std::call_once(once, RegisterVfsLayer, kLayer);
  return kLayer.name;
}

void SetWalPolicy(sqlite3* connection, WalPolicy& policy) {
  if (WalFile* wal = WalFile::Of(connection)) wal->set_policy(policy);
}

bool SetDeferredSyncs(sqlite3* connection, DeferredSyncs& syncs) {
  WalFile* wal = WalFile::Of(connection);
  if (wal != nullptr) wal->set_syncs(syncs);
  return wal != nullptr;
}

SyncTicket TicketOfReads(sqlite3* connection) {
  const WalFile* wal = WalFile::Of(connection);
  return wal != nullptr ? wal->ticket_of_reads() : 0;
}

int SyncWholeWal(sqlite3* connection, bool rewrite) {
  WalFile* wal = WalFile::Of(connection);
  return wal != nullptr ? wal->Secure(rewrite) : SQLITE_OK;
}

bool CommitThroughLayer(sqlite3* connection, Durability durability, bool defer_sync,
                        absl::FunctionRef<bool()> commit) {
  WalFile* wal = WalFile::Of(connection);
  if (wal == nullptr) return commit();
  wal->BeginCommit(durability, defer_sync);
  const bool committed = commit();
  const bool complete = wal->EndCommit();
  CHECK(complete || !committed) << "SQLite committed without a sync";
  return committed || wal->may_hold_commit();
}

bool WalSyncFailed(sqlite3* connection) {
  const WalFile* wal = WalFile::Of(connection);
  return wal != nullptr && wal->sync_failed();
}

}  // namespace inkwell::storage

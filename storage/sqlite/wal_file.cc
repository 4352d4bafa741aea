#include "storage/sqlite/wal_file.h"

#include <absl/log/check.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <cerrno>
#include <string>

#include "storage/sqlite/connection.h"

namespace inkwell::storage {
namespace {

constexpr size_t kLargestWrite = 124 * kKiB;  // SQLite's Unix VFS takes less than 128 KiB at once.
constexpr size_t kExtension = 8 * kLargestWrite;
constexpr size_t kSmallCommit = 64 * kKiB;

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

int OpenBelow(sqlite3_vfs* layer, const char* path, sqlite3_file* file, int flags, int* out_flags) {
  auto* below = static_cast<sqlite3_vfs*>(layer->pAppData);
  const int code = below->xOpen(below, path, file, flags, out_flags);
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
    if ((flags & SQLITE_OPEN_WAL) == 0) return OpenBelow(layer, path, memory, flags, out_flags);
    auto* inner = reinterpret_cast<sqlite3_file*>(static_cast<WalFile*>(memory) + 1);
    memory->pMethods = nullptr;
    const int code = OpenBelow(layer, path, inner, flags, out_flags);
    if (code == SQLITE_OK) new (memory) WalFile(inner, path);
    return code;
  }

  // Null if the connection has no WAL open.
  static WalFile* Of(Connection& connection) {
    sqlite3_file* file = nullptr;
    sqlite3_file_control(connection.handle(), "main", SQLITE_FCNTL_JOURNAL_POINTER,
                         static_cast<void*>(&file));
    return file != nullptr && file->pMethods == &kMethods ? static_cast<WalFile*>(file) : nullptr;
  }

  // Between these, the caller holds the write lock, and success ends with a sync.
  void BeginCommit(size_t extend_up_to) {
    committing_ = true;
    extend_up_to_ = static_cast<int64_t>(extend_up_to);
    commit_bytes_ = 0;
  }
  // Says whether all was written. The rest is dropped: the lock has gone, and its place with it.
  bool EndCommit() {
    committing_ = false;
    const bool complete = pending_.empty();
    pending_.clear();
    return complete;
  }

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

  static int Write(sqlite3_file* file, const void* data, int size, sqlite3_int64 offset) {
    WalFile& self = From(file);
    if (offset == 0) self.known_size_ = 0;  // It starts over, and may have been cut.
    if (!self.committing_) return Forward<&sqlite3_io_methods::xWrite>(file, data, size, offset);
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
    if (self.committing_ && self.commit_bytes_ <= kSmallCommit) self.ExtendAhead();
    if (self.descriptor_ >= 0)
      return fdatasync(self.descriptor_) == 0 ? SQLITE_OK : SQLITE_IOERR_FSYNC;
    // SQLite's own first sync also syncs the directory. It keeps no locks on the WAL, so a second
    // descriptor is harmless.
    self.descriptor_ = open(self.path_, O_WRONLY | O_CLOEXEC);
    return Forward<&sqlite3_io_methods::xSync>(file, flags);
  }

  int Flush() {
    if (pending_.empty()) return SQLITE_OK;
    const int size = static_cast<int>(pending_.size());
    const int code = inner_->pMethods->xWrite(inner_, pending_.data(), size, pending_end_ - size);
    pending_.clear();
    return code;
  }

  // A failure costs only speed.
  void ExtendAhead() {
    const auto has_room = [&] { return pending_end_ + int64_t{kSmallCommit} <= known_size_; };
    if (has_room() || pending_end_ + int64_t{kExtension} > extend_up_to_) return;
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
  bool committing_ = false;
  std::string pending_;
  int64_t pending_end_ = 0;
  size_t commit_bytes_ = 0;
  int64_t extend_up_to_ = 0;
  sqlite3_int64 known_size_ = 0;
};

const sqlite3_io_methods WalFile::kMethods = {
    .iVersion = 1,
    .xClose = Close,
    .xRead = AfterFlush<&sqlite3_io_methods::xRead>,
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
  static sqlite3_vfs layer;
  static const int kRegistered = [] {
    // The other methods of SQLite's Unix VFS do not depend on which VFS they are called for.
    sqlite3_vfs* below = sqlite3_vfs_find(nullptr);
    layer = *below;
    layer.zName = "inkwell";
    layer.szOsFile += sizeof(WalFile);
    layer.pAppData = below;
    layer.xOpen = WalFile::Open;
    return sqlite3_vfs_register(&layer, /*makeDflt=*/0);
  }();
  CHECK_EQ(kRegistered, SQLITE_OK);
  return layer.zName;
}

absl::Status CommitToWal(Connection& connection) {
  // Without a sync, nothing would tell us to write the frames before SQLite publishes them.
  const Settings& settings = connection.settings();
  WalFile* wal = settings.durability == Durability::kFull ? WalFile::Of(connection) : nullptr;
  if (wal == nullptr) return connection.Control("COMMIT");
  wal->BeginCommit(UsualWalSize(settings));
  absl::Status status = connection.Control("COMMIT");
  const bool complete = wal->EndCommit();
  CHECK(complete || !status.ok()) << "SQLite committed without a sync";
  return status;
}

}  // namespace inkwell::storage

#include "storage/hooks/temp_files.h"

#include <sqlite3.h>

#include <atomic>
#include <new>

#include "storage/hooks/vfs_layer.h"

namespace inkwell::storage {
namespace {

static_assert((kTempFilesFullCode & 0xFF) == SQLITE_FULL);

sqlite3_int64 temp_bytes_limit = 0;
std::atomic<sqlite3_int64> temp_bytes_used = 0;
constinit thread_local int uncounted_scopes = 0;

// The memory that SQLite provides holds this, and then the file of the VFS below.
class TempFile : public sqlite3_file {
 public:
  static int Open(sqlite3_vfs* layer, const char* path, sqlite3_file* memory, int flags,
                  int* out_flags) {
    if ((flags & (SQLITE_OPEN_TRANSIENT_DB | SQLITE_OPEN_TEMP_JOURNAL)) == 0 ||
        uncounted_scopes > 0) {
      return OpenBelow(layer, path, memory, flags, out_flags);
    }
    auto* inner = reinterpret_cast<sqlite3_file*>(static_cast<TempFile*>(memory) + 1);
    memory->pMethods = nullptr;
    const int code = OpenBelow(layer, path, inner, flags, out_flags);
    if (code == SQLITE_OK) new (memory) TempFile(inner);
    return code;
  }

 private:
  explicit TempFile(sqlite3_file* inner) : sqlite3_file{&kMethods}, inner_(inner) {}

  template <auto kMethod, typename... Arguments>
  static int Forward(sqlite3_file* file, Arguments... arguments) {
    sqlite3_file* inner = static_cast<TempFile*>(file)->inner_;
    return (inner->pMethods->*kMethod)(inner, arguments...);
  }

  static int Write(sqlite3_file* file, const void* data, int size, sqlite3_int64 offset) {
    auto& self = *static_cast<TempFile*>(file);
    if (const sqlite3_int64 growth = offset + size - self.counted_; growth > 0) {
      if (temp_bytes_used + growth > temp_bytes_limit) return kTempFilesFullCode;
      temp_bytes_used += growth;
      self.counted_ += growth;
    }
    return Forward<&sqlite3_io_methods::xWrite>(file, data, size, offset);
  }

  static int Close(sqlite3_file* file) {
    temp_bytes_used -= static_cast<TempFile*>(file)->counted_;
    return Forward<&sqlite3_io_methods::xClose>(file);
  }

  static const sqlite3_io_methods kMethods;

  sqlite3_file* const inner_;
  sqlite3_int64 counted_ = 0;  // The largest that it has been.
};

// Only Write may make the file grow, so it is not mapped and takes no hints of size.
const sqlite3_io_methods TempFile::kMethods = {
    .iVersion = 1,
    .xClose = Close,
    .xRead = Forward<&sqlite3_io_methods::xRead>,
    .xWrite = Write,
    .xTruncate = Forward<&sqlite3_io_methods::xTruncate>,
    .xSync = Forward<&sqlite3_io_methods::xSync>,
    .xFileSize = Forward<&sqlite3_io_methods::xFileSize>,
    .xLock = Forward<&sqlite3_io_methods::xLock>,
    .xUnlock = Forward<&sqlite3_io_methods::xUnlock>,
    .xCheckReservedLock = Forward<&sqlite3_io_methods::xCheckReservedLock>,
    .xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; },
    .xSectorSize = Forward<&sqlite3_io_methods::xSectorSize>,
    .xDeviceCharacteristics = Forward<&sqlite3_io_methods::xDeviceCharacteristics>,
};

}  // namespace

void LimitTempFiles(size_t limit) {
  temp_bytes_limit = static_cast<sqlite3_int64>(limit);
  RegisterVfsLayer({"inkwell-temp", sizeof(TempFile), TempFile::Open, /*make_default=*/true});
}

UncountedTempFiles::UncountedTempFiles() { ++uncounted_scopes; }
UncountedTempFiles::~UncountedTempFiles() { --uncounted_scopes; }

}  // namespace inkwell::storage

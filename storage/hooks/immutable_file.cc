#include "storage/hooks/immutable_file.h"

#include <absl/strings/str_cat.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <mutex>
#include <new>

#include "storage/errors.h"
#include "storage/hooks/vfs_layer.h"

namespace inkwell::storage {
namespace {

constexpr char kImmutableVfs[] = "inkwell-immutable";

class ImmutableFile : public sqlite3_file {
 public:
  static int Open(sqlite3_vfs* layer, const char* path, sqlite3_file* memory, int flags,
                  int* out_flags) {
    if ((flags & SQLITE_OPEN_MAIN_DB) == 0 ||
        sqlite3_uri_parameter(path, "descriptor") == nullptr) {
      return OpenBelow(layer, path, memory, flags, out_flags);  // Such as a sort's own file.
    }
    new (memory) ImmutableFile(path);
    if (out_flags != nullptr) *out_flags = flags;
    return SQLITE_OK;
  }

 private:
  explicit ImmutableFile(const char* uri)
      : sqlite3_file{&kMethods},
        descriptor_(static_cast<int>(sqlite3_uri_int64(uri, "descriptor", -1))),
        stamp_{sqlite3_uri_int64(uri, "size", 0), sqlite3_uri_int64(uri, "modified", 0)} {}

  static int Read(sqlite3_file* file, void* data, int size, sqlite3_int64 offset) {
    const auto& self = *static_cast<ImmutableFile*>(file);
    const ssize_t got = pread(self.descriptor_, data, size, offset);
    if (got < 0) return SQLITE_IOERR_READ;
    // A write changes the time before the bytes, so this check must follow the read.
    if (FileStamp::Of(self.descriptor_) != self.stamp_) return SQLITE_IOERR_DATA;
    if (got == size) return SQLITE_OK;
    std::memset(static_cast<char*>(data) + got, 0, size - got);
    return SQLITE_IOERR_SHORT_READ;
  }

  static int Size(sqlite3_file* file, sqlite3_int64* size) {
    *size = static_cast<ImmutableFile*>(file)->stamp_.size;
    return SQLITE_OK;
  }

  template <int kResult, typename... Arguments>
  static int Always(sqlite3_file* /*file*/, Arguments... /*arguments*/) {
    return kResult;
  }

  static const sqlite3_io_methods kMethods;

  const int descriptor_;
  const FileStamp stamp_;
};

const sqlite3_io_methods ImmutableFile::kMethods = {
    .iVersion = 1,
    .xClose = Always<SQLITE_OK>,
    .xRead = Read,
    .xWrite = Always<SQLITE_READONLY>,
    .xTruncate = Always<SQLITE_READONLY>,
    .xSync = Always<SQLITE_OK>,
    .xFileSize = Size,
    .xLock = Always<SQLITE_OK>,
    .xUnlock = Always<SQLITE_OK>,
    .xCheckReservedLock = Always<SQLITE_IOERR_CHECKRESERVEDLOCK>,
    .xFileControl = Always<SQLITE_NOTFOUND>,
    .xSectorSize = Always<4096>,
    .xDeviceCharacteristics = Always<SQLITE_IOCAP_IMMUTABLE>,
};

}  // namespace

FileStamp FileStamp::Of(int descriptor) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0) return {};
  return {status.st_size, (status.st_mtim.tv_sec * 1'000'000'000) + status.st_mtim.tv_nsec};
}

std::string ImmutableFileUri(int descriptor, FileStamp stamp) {
  return absl::StrCat("file:/unnamed?immutable=1&vfs=", kImmutableVfs, "&descriptor=", descriptor,
                      "&size=", stamp.size, "&modified=", stamp.modified_ns);
}

absl::Status ChangedInPlace() {
  return kIoError(
      "the database file was changed in place, and is no longer served; rename a complete copy "
      "into its place");
}

void RegisterImmutableFiles() {
  static std::once_flag once;
  std::call_once(once, RegisterVfsLayer,
                 VfsLayer{kImmutableVfs, sizeof(ImmutableFile), ImmutableFile::Open});
}

}  // namespace inkwell::storage

#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdint>
#include <optional>

namespace inkwell {

// Which file a name or a descriptor leads to.
struct FileId {
  // Nothing if there is none.
  static std::optional<FileId> At(const char* path) { return Find(AT_FDCWD, path, 0); }
  static std::optional<FileId> Of(int descriptor) { return Find(descriptor, "", AT_EMPTY_PATH); }

  bool operator==(const FileId&) const = default;

  uint32_t device_major;
  uint32_t device_minor;
  uint64_t inode;

 private:
  // Asking for the times as well would make the kernel record the next write's more exactly.
  static std::optional<FileId> Find(int directory, const char* path, int flags) {
    struct statx found{};
    if (statx(directory, path, flags, STATX_INO, &found) != 0) return std::nullopt;
    return FileId{found.stx_dev_major, found.stx_dev_minor, found.stx_ino};
  }
};

}  // namespace inkwell

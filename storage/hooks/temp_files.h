// A layer over SQLite's file access that bounds the total size of the files in which statements
// sort and keep intermediate results. Undo logs and VACUUM's copy do not count: the size of the
// database bounds those.
#pragma once

#include <cstddef>

namespace inkwell::storage {

// The extended form of SQLITE_FULL that a write past the limit fails with.
inline constexpr int kTempFilesFullCode = 13 | (100 << 8);

// Once, after SQLite is configured. The layer becomes the default VFS.
void LimitTempFiles(size_t limit);

// While this lives, the files that its thread opens do not count. For work that needs room in
// proportion to the database, such as building an index.
class UncountedTempFiles {
 public:
  UncountedTempFiles();
  UncountedTempFiles(const UncountedTempFiles&) = delete;
  ~UncountedTempFiles();
};

}  // namespace inkwell::storage

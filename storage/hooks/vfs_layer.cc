#include "storage/hooks/vfs_layer.h"

#include <absl/log/check.h>

namespace inkwell::storage {

void RegisterVfsLayer(const VfsLayer& layer) {
  // The other methods of SQLite's Unix VFS do not depend on which VFS they are called for.
  sqlite3_vfs* below = sqlite3_vfs_find(nullptr);
  auto* vfs = new sqlite3_vfs(*below);
  vfs->zName = layer.name;
  vfs->szOsFile += static_cast<int>(layer.file_size);
  vfs->pAppData = below;
  vfs->xOpen = layer.open;
  CHECK_EQ(sqlite3_vfs_register(vfs, layer.make_default), SQLITE_OK);
}

int OpenBelow(sqlite3_vfs* layer, const char* path, sqlite3_file* file, int flags, int* out_flags) {
  auto* below = static_cast<sqlite3_vfs*>(layer->pAppData);
  return below->xOpen(below, path, file, flags, out_flags);
}

}  // namespace inkwell::storage

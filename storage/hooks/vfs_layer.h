// A VFS that opens some files itself, and leaves all else to the VFS below it.
#pragma once

#include <sqlite3.h>

#include <cstddef>

namespace inkwell::storage {

struct VfsLayer {
  const char* name;
  size_t file_size;  // What `open` needs in front of a file of the VFS below.
  decltype(sqlite3_vfs::xOpen) open;
  bool make_default = false;
};

// Puts `layer` over the present default VFS, for the life of the process. Call it once for each.
void RegisterVfsLayer(const VfsLayer& layer);

// For a layer's `open`.
int OpenBelow(sqlite3_vfs* layer, const char* path, sqlite3_file* file, int flags, int* out_flags);

}  // namespace inkwell::storage

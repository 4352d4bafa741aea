// Lets SQLite read a file that nobody writes, through a descriptor rather than by name. So it takes
// no locks, looks for no WAL, and can still open the file once another has taken its name.
#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <string>

namespace inkwell::storage {

// What a write to a file changes.
struct FileStamp {
  int64_t size = -1;
  int64_t modified_ns = 0;

  static FileStamp Of(int descriptor);
  bool operator==(const FileStamp&) const = default;
};

// A name for Connection::Open, with Settings::read_only. The descriptor must outlive the
// connection. Once the file's stamp is not `stamp`, each read of it fails with ChangedInPlace.
std::string ImmutableFileUri(int descriptor, FileStamp stamp);

absl::Status ChangedInPlace();

// Registers the VFS that those names ask for, the first time.
void RegisterImmutableFiles();

}  // namespace inkwell::storage

#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <optional>
#include <string>

#include "base/file_id.h"

namespace inkwell::storage {

// One process's claim to serve a database file, under any of the file's names.
//
// The claim is a flock(), which SQLite's own fcntl() locks ignore. Closing any descriptor of a file
// drops those, so this must outlive every connection to it.
class DatabaseFile {
 public:
  // Creates the file, private to its owner, if it is absent. A refusal changes nothing.
  static absl::StatusOr<std::unique_ptr<DatabaseFile>> Claim(const std::string& path);
  // For reading a file that is complete without a journal. It keeps out only a daemon that writes.
  static absl::StatusOr<std::unique_ptr<DatabaseFile>> Share(const std::string& path);

  // The same claim on the WAL or the index of `database`, which must exist.
  static absl::StatusOr<std::unique_ptr<DatabaseFile>> ClaimSidecar(const std::string& path,
                                                                    const std::string& database);

  DatabaseFile(const DatabaseFile&) = delete;
  ~DatabaseFile();

  const std::string& path() const { return path_; }
  int descriptor() const { return descriptor_; }
  // Whether path() still leads to this file.
  bool IsAtPath() const;

 private:
  static absl::StatusOr<std::unique_ptr<DatabaseFile>> Open(const std::string& path, bool shared);
  DatabaseFile(std::string path, int descriptor);

  absl::Status Lock(bool shared, std::string_view database) const;

  const std::string path_;
  const int descriptor_;
  const std::optional<FileId> id_;
};

}  // namespace inkwell::storage

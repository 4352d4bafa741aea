#pragma once

#include <memory>

#include "base/sha256.h"
#include "inkwell/v1/admin.pb.h"
#include "storage/maintenance/open_file.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// A copy of one snapshot, in a file without a name beside the database, as the messages of Backup.
// The system frees the file when this goes, or the process does.
class BackupSource {
 public:
  // Copies what the open read transaction sees. The connection's supervision can stop it.
  static absl::StatusOr<std::unique_ptr<BackupSource>> Copy(Connection& connection);

  // The last message is the one with the hash.
  absl::StatusOr<v1::BackupResponse> NextMessage();

 private:
  explicit BackupSource(OpenFile file) : file_(std::move(file)) {}

  OpenFile file_;
  Sha256 hash_;
  v1::BackupResponse heading_;  // Empty after the first message.
};

}  // namespace inkwell::storage

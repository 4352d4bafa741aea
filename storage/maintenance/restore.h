#pragma once

#include "storage/maintenance/staged_database.h"

namespace inkwell::storage {

// Appends the bytes of `backup`, which SQLite never opens and so cannot change. Refuses a file that
// is not a database, or is only a part of one.
absl::Status CopyBackup(const std::filesystem::path& backup, StagedDatabase& staged,
                        StopCheck stop);

}  // namespace inkwell::storage

#include "storage/maintenance/restore.h"

#include "storage/sqlite/journals.h"

namespace inkwell::storage {

absl::Status CopyBackup(const std::filesystem::path& backup, StagedDatabase& staged,
                        StopCheck stop) {
  ABSL_ASSIGN_OR_RETURN(OpenFile file, OpenFile::ForReading(backup));
  if (const auto journal = PendingJournal(backup)) {
    return kCannotOpen(backup.string(), " is incomplete without ", *journal,
                       ": it is in use, or was not closed; serve it and take a backup");
  }
  ABSL_ASSIGN_OR_RETURN(std::string part, file.Read());
  if (!part.starts_with("SQLite format 3")) {
    return kCannotOpen(backup.string(), " is not a database: it has no SQLite header");
  }
  while (!part.empty()) {
    ABSL_RETURN_IF_ERROR(stop());
    ABSL_RETURN_IF_ERROR(staged.Append(part));
    ABSL_ASSIGN_OR_RETURN(part, file.Read());
  }
  return absl::OkStatus();
}

}  // namespace inkwell::storage

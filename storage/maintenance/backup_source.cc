#include "storage/maintenance/backup_source.h"

#include <sqlite3.h>
#include <unistd.h>

#include <cerrno>

#include "storage/migrations/history.h"
#include "storage/sqlite/result_code.h"

namespace inkwell::storage {
namespace {

constexpr int kPagesBetweenChecks = 256;

// Fills the empty file at `path`, which loses its name before it gets a byte.
absl::Status CopyPagesAndUnlink(Connection& source, const std::filesystem::path& path) {
  const auto failure = [&](int code) {
    return WithContext(StatusOfResultCode(code, sqlite3_errstr(code), errno, source.settings()),
                       "copying the database for a backup");
  };
  sqlite3* opened = nullptr;
  int code = sqlite3_open_v2(path.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_EXRESCODE,
                             nullptr);
  const std::unique_ptr<sqlite3, int (*)(sqlite3*)> copy(opened, sqlite3_close_v2);
  if (unlink(path.c_str()) != 0) return FileFailure("unlink", path);
  if (code != SQLITE_OK) return failure(code);
  code = sqlite3_exec(opened, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", nullptr,
                      nullptr, nullptr);
  if (code != SQLITE_OK) return failure(code);
  const std::unique_ptr<sqlite3_backup, int (*)(sqlite3_backup*)> backup(
      sqlite3_backup_init(opened, "main", source.handle(), "main"), sqlite3_backup_finish);
  if (!backup) return failure(sqlite3_errcode(opened));
  while ((code = sqlite3_backup_step(backup.get(), kPagesBetweenChecks)) == SQLITE_OK) {
    ABSL_RETURN_IF_ERROR(source.CheckSupervision());
  }
  return code == SQLITE_DONE ? absl::OkStatus() : failure(code);
}

}  // namespace

absl::StatusOr<std::unique_ptr<BackupSource>> BackupSource::Copy(Connection& connection) {
  // This read fixes the snapshot. Without one, SQLite would start the copy over at each commit.
  ABSL_RETURN_IF_ERROR(connection.Run("SELECT 1 FROM sqlite_schema LIMIT 1").status());
  ABSL_ASSIGN_OR_RETURN(const auto history, ReadHistory(connection, ""));
  ABSL_ASSIGN_OR_RETURN(OpenFile file,
                        OpenFile::CreateBeside(sqlite3_db_filename(connection.handle(), "main")));
  ABSL_RETURN_IF_ERROR(CopyPagesAndUnlink(connection, file.path()));
  ABSL_ASSIGN_OR_RETURN(const uint64_t size, file.Size());
  std::unique_ptr<BackupSource> source(new BackupSource(std::move(file)));
  source->heading_.set_total_bytes(size);
  source->heading_.mutable_migrations()->Assign(history.begin(), history.end());
  return source;
}

absl::StatusOr<v1::BackupResponse> BackupSource::NextMessage() {
  v1::BackupResponse message = std::exchange(heading_, {});
  ABSL_ASSIGN_OR_RETURN(*message.mutable_data(), file_.Read());
  hash_.Add(message.data());
  if (message.data().empty()) message.set_sha256(hash_.Finish());
  return message;
}

}  // namespace inkwell::storage

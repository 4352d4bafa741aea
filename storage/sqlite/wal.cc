#include "storage/sqlite/wal.h"

#include <sqlite3.h>

#include <cerrno>

#include "storage/hooks/wal_file.h"
#include "storage/sqlite/result_code.h"

namespace inkwell::storage {

absl::Status SecureWal(Connection& connection) {
  const auto never_wait = [] { return kBusy(); };
  const Supervision supervision(connection, never_wait);
  absl::Status status = connection.Control("BEGIN IMMEDIATE");
  if (status.ok() || kBusy.Is(status)) {
    const int code = SyncWholeWal(connection.handle(), /*rewrite=*/connection.in_transaction());
    status = code == SQLITE_OK ? absl::OkStatus()
                               : StatusOfResultCode(code, "the WAL could not be synced", errno,
                                                    connection.settings());
  }
  connection.Rollback();
  if (!status.ok()) KeepWalOnClose(connection);
  return status;
}

absl::Status CommitToWal(Connection& connection, bool defer_sync) {
  absl::Status status;
  const bool may_be_in_wal =
      CommitThroughLayer(connection.handle(), connection.settings().durability, defer_sync,
                         [&] { return (status = connection.Control("COMMIT")).ok(); });
  if (status.ok() || !may_be_in_wal) return status;
  // SQLite reads frames back only to give them their checksums, and the last one is not valid yet.
  if (ToError(status).sqlite_code() == SQLITE_IOERR_READ) return status;
  return CommitMayBeStored(status.message());
}

absl::Status CommitMayBeStored(std::string_view cause) {
  return kOutcomeUnknown("the commit failed, and may yet be found after a restart: ", cause);
}

void KeepWalOnClose(Connection& connection) {
  sqlite3_db_config(connection.handle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
}

}  // namespace inkwell::storage

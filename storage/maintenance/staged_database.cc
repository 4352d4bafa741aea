#include "storage/maintenance/staged_database.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "storage/maintenance/check.h"

namespace inkwell::storage {
namespace {

constexpr const char* kFileAndSidecars[] = {"", "-wal", "-shm", "-journal"};

absl::Status CheckVacant(const std::filesystem::path& target) {
  for (const std::string_view suffix : kFileAndSidecars) {
    const std::string path = absl::StrCat(target.string(), suffix);
    std::error_code ignored;
    if (!std::filesystem::exists(std::filesystem::symlink_status(path, ignored))) continue;
    return kPathTaken(path, suffix.empty() ? " exists, and is never overwritten"
                                           : " is left from another database, and would damage "
                                             "this one; move it away or choose another name");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<StagedDatabase>> StagedDatabase::Create(
    const std::filesystem::path& target) {
  ABSL_RETURN_IF_ERROR(CheckVacant(target));
  if (!target.has_filename()) return kCannotOpen("'", target.string(), "' does not name a file");
  std::filesystem::path anchored = "." / target;  // So that it has a parent, and is not a URI.
  ABSL_ASSIGN_OR_RETURN(OpenFile file, OpenFile::CreateBeside(anchored));
  return std::unique_ptr<StagedDatabase>(new StagedDatabase(std::move(anchored), std::move(file)));
}

StagedDatabase::~StagedDatabase() {
  for (const char* suffix : kFileAndSidecars) unlink((file_.path().string() + suffix).c_str());
}

// Only a connection that may write removes its sidecars, and tests CHECK constraints.
absl::StatusOr<std::unique_ptr<Connection>> StagedDatabase::Connect() const {
  return Connection::Open(file_.path(), settings_, {Connection::Mode::kReadWrite, 16 * kMiB});
}

absl::StatusOr<v1::CheckResponse> StagedDatabase::Check(StopCheck stop) {
  ABSL_ASSIGN_OR_RETURN(const auto connection, Connect());
  const Supervision supervision(*connection, stop);
  v1::CheckResponse report;
  ABSL_RETURN_IF_ERROR(CheckDatabase(*connection, {}, report));
  return report;
}

absl::Status StagedDatabase::Change(absl::FunctionRef<absl::Status(Connection&)> change) {
  ABSL_ASSIGN_OR_RETURN(const auto connection, Connect());
  ABSL_RETURN_IF_ERROR(connection->Control("BEGIN IMMEDIATE"));
  ABSL_RETURN_IF_ERROR(change(*connection));
  ABSL_RETURN_IF_ERROR(connection->Control("COMMIT"));
  // Closing would do this too, but would hide a failure.
  ABSL_ASSIGN_OR_RETURN(const std::string busy,
                        connection->QueryText("PRAGMA wal_checkpoint(TRUNCATE)"));
  return busy == "0" ? absl::OkStatus() : kBusy("another process uses ", file_.path().string());
}

absl::Status StagedDatabase::Publish() {
  ABSL_ASSIGN_OR_RETURN(OpenFile directory, OpenFile::ForReading(target_.parent_path()));
  ABSL_RETURN_IF_ERROR(file_.Sync());
  ABSL_RETURN_IF_ERROR(CheckVacant(target_));
  if (renameat2(AT_FDCWD, file_.path().c_str(), AT_FDCWD, target_.c_str(), RENAME_NOREPLACE) != 0) {
    return FileFailure("create", target_);
  }
  return directory.Sync();
}

}  // namespace inkwell::storage

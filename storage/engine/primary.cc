#include "storage/engine/primary.h"

#include <absl/time/clock.h>
#include <spdlog/spdlog.h>
#include <sys/vfs.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"

namespace inkwell::storage {
namespace {

// SQLite keeps them beside the file that a link leads to.
std::string SidecarOf(const std::string& database, std::string_view suffix) {
  std::error_code error;
  return absl::StrCat(std::filesystem::weakly_canonical(database, error).string(), suffix);
}

// SQLite would share the sidecars of a database that was moved away, or discard them.
absl::Status CheckSidecarsAreFree(const std::string& database) {
  std::error_code error;
  for (const std::string_view suffix : {"-wal", "-shm"}) {
    const std::string sidecar = SidecarOf(database, suffix);
    if (database.empty() || !std::filesystem::exists(sidecar, error)) continue;
    if (!std::filesystem::exists(database, error) && suffix == "-wal") {
      return kCannotOpen(database, " is missing, but ", sidecar,
                         " is there; put the database back, or remove its -wal and -shm files to "
                         "start an empty one");
    }
    ABSL_RETURN_IF_ERROR(DatabaseFile::ClaimSidecar(sidecar, database).status());
  }
  return absl::OkStatus();
}

// A WAL needs memory that all of its users share, and locks that are never lost.
absl::Status CheckFileSystem(const std::string& database) {
  // NFS, SMB, CIFS and SMB2, as statfs(2) lists them.
  constexpr uint32_t kNetworkFileSystems[] = {0x6969, 0x517B, 0xFF534D42, 0xFE534D42};
  const std::filesystem::path directory =
      std::filesystem::path(SidecarOf(database, "-wal")).parent_path() / ".";
  struct statfs disk{};
  if (statfs(directory.c_str(), &disk) != 0 ||
      !std::ranges::contains(kNetworkFileSystems, static_cast<uint32_t>(disk.f_type))) {
    return absl::OkStatus();
  }
  return kCannotOpen(database,
                     " is on NFS or SMB, which can corrupt it; use a local disk or a "
                     "block volume");
}

}  // namespace

absl::StatusOr<std::unique_ptr<Primary>> Primary::Claim(const std::string& path,
                                                        const Settings& settings,
                                                        SharedSyncs& syncs) {
  ABSL_RETURN_IF_ERROR(CheckFileSystem(path));
  ABSL_RETURN_IF_ERROR(CheckSidecarsAreFree(path));
  ABSL_ASSIGN_OR_RETURN(auto database, DatabaseFile::Claim(path));
  return std::unique_ptr<Primary>(new Primary(std::move(database), settings, syncs));
}

absl::Status Primary::ClaimSidecars() {
  ABSL_ASSIGN_OR_RETURN(wal_, DatabaseFile::ClaimSidecar(SidecarOf(path(), "-wal"), path()));
  ABSL_ASSIGN_OR_RETURN(index_, DatabaseFile::ClaimSidecar(SidecarOf(path(), "-shm"), path()));
  return CheckInPlace();
}

absl::Status Primary::CheckInPlace() {
  for (const DatabaseFile* file : {database_.get(), wal_.get(), index_.get()}) {
    if (displaced_ == nullptr && !file->IsAtPath()) displaced_ = file;
  }
  if (displaced_ == nullptr) return absl::OkStatus();
  return kIoError(displaced_.load()->path(),
                  " was deleted, moved or replaced under the daemon, which serves nothing more; "
                  "stop it, put the right database at its path, and start it again");
}

bool Primary::OwnsWal() const {
  return index_->IsAtPath() || !database_->IsAtPath() || !wal_->IsAtPath();
}

// An empty WAL harms no other database, and keeps a restart from serving a new, empty one.
void Primary::AbandonSidecars(bool wal_is_empty) {
  if (database_->IsAtPath()) return;
  std::error_code error;
  if (!wal_is_empty && wal_->IsAtPath()) {
    const std::string aside = absl::StrCat(wal_->path(), ".", absl::ToUnixSeconds(absl::Now()));
    std::filesystem::rename(wal_->path(), aside, error);
    spdlog::critical(
        "the last commits of the displaced database are in {}; give that file the database's new "
        "name with -wal added before you open it",
        Printable(error ? wal_->path() : aside));
  }
  if (index_->IsAtPath()) std::filesystem::remove(index_->path(), error);
}

ReadSource::Lease Primary::Connect(std::unique_ptr<Connection>& connection,
                                   Connection::Options options) {
  if (connection && displaced_ == nullptr) return nullptr;
  // SQLite opens by name, so the name must lead to our files both before and after.
  ABSL_RETURN_IF_ERROR(CheckInPlace());
  ABSL_ASSIGN_OR_RETURN(auto opened, Connection::Open(path(), settings_, options));
  ABSL_RETURN_IF_ERROR(CheckInPlace());
  ABSL_RETURN_IF_ERROR(syncs_.Watch(*opened));
  connection = std::move(opened);
  return nullptr;
}

}  // namespace inkwell::storage

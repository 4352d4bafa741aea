#pragma once

#include <absl/status/statusor.h>

#include <atomic>
#include <memory>
#include <string>

#include "storage/engine/database_file.h"
#include "storage/engine/read_source.h"
#include "storage/engine/shared_syncs.h"

namespace inkwell::storage {

// What a writing daemon serves: a database with its WAL and the WAL's index, for as long as all
// three stay at their paths. It must outlive every connection to them. Thread-safe.
class Primary final : public ReadSource {
 public:
  // Creates the database if it is absent. A refusal changes nothing.
  static absl::StatusOr<std::unique_ptr<Primary>> Claim(const std::string& path,
                                                        const Settings& settings,
                                                        SharedSyncs& syncs);

  // Once SQLite has opened the WAL, and before any other call.
  absl::Status ClaimSidecars();

  // Looks at the paths. Fails from the first time that one of the files is not at its own.
  absl::Status CheckInPlace();

  // Whether the WAL's index is still the one that other processes would use. If it is not, they may
  // have commits in the WAL that we cannot see.
  bool OwnsWal() const;

  // If the database is no longer at its path, keeps its sidecars from being taken for those of the
  // file that is there, now or later. `wal_is_empty` says that the database is whole without them.
  void AbandonSidecars(bool wal_is_empty);

  Lease Connect(std::unique_ptr<Connection>& connection, Connection::Options options) override;
  bool IsOutdated(Connection& /*connection*/) const override { return false; }

  const std::string& path() const { return database_->path(); }
  int descriptor() const { return database_->descriptor(); }
  int index_descriptor() const { return index_->descriptor(); }

 private:
  Primary(std::unique_ptr<DatabaseFile> database, const Settings& settings, SharedSyncs& syncs)
      : database_(std::move(database)), settings_(settings), syncs_(syncs) {}

  const std::unique_ptr<DatabaseFile> database_;
  const Settings& settings_;
  SharedSyncs& syncs_;
  std::unique_ptr<DatabaseFile> wal_;
  std::unique_ptr<DatabaseFile> index_;
  std::atomic<const DatabaseFile*> displaced_ = nullptr;
};

}  // namespace inkwell::storage

#pragma once

#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>

#include <atomic>
#include <list>
#include <memory>
#include <optional>
#include <string>

#include "storage/engine/database_file.h"
#include "storage/engine/read_source.h"
#include "storage/engine/statistics.h"
#include "storage/engine/update_log.h"
#include "storage/hooks/immutable_file.h"

namespace inkwell::storage {

// One file that Litestream changes in place under SQLite's exclusive lock. The daemon has the
// shared lock for as long as any lease is out. Thread-safe.
class FollowedFile : public std::enable_shared_from_this<FollowedFile> {
 public:
  // The file between two updates.
  struct Version {
    std::shared_ptr<const DatabaseFile> file;
    FileStamp stamp;
    uint64_t number;
  };

  class Lease final : public ReadLease {
   public:
    Lease(std::shared_ptr<FollowedFile> file, std::list<TimePoint>::iterator place)
        : version(file->version_), file_(std::move(file)), place_(place) {}
    ~Lease() override { file_->Release(place_); }

    absl::Status Check() const override;

    const std::shared_ptr<const Version> version;

   private:
    const std::shared_ptr<FollowedFile> file_;
    const std::list<TimePoint>::iterator place_;
  };

  static absl::StatusOr<std::shared_ptr<FollowedFile>> Open(const std::string& path,
                                                            const Settings& settings);

  FollowedFile(std::shared_ptr<const DatabaseFile> file, UpdateLog log, const Settings& settings)
      : file_(std::move(file)), settings_(settings), log_(std::move(log)) {}

  // Null while an update is under way, is unfinished, or is about to get its turn.
  std::unique_ptr<Lease> TryLease();

  // How long that has failed because the file is locked or not whole.
  Duration unavailable_for() const;
  // See UpdateLog::detached.
  bool CheckDetached();
  void Report(Statistics& statistics) const;

 private:
  bool LetsUpdateGoFirst(TimePoint now) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool TryLock() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Release(std::list<TimePoint>::iterator place);

  const std::shared_ptr<const DatabaseFile> file_;
  const Settings& settings_;
  std::atomic<bool> reads_must_end_ = false;

  mutable absl::Mutex mutex_;
  UpdateLog log_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<const Version> version_ ABSL_GUARDED_BY(mutex_);
  std::list<TimePoint> leases_ ABSL_GUARDED_BY(mutex_);  // When each began, the oldest first.
  TimePoint looked_for_update_at_ ABSL_GUARDED_BY(mutex_);
  std::optional<TimePoint> update_waits_since_ ABSL_GUARDED_BY(mutex_);
  std::optional<TimePoint> unavailable_since_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace inkwell::storage

#include "storage/engine/followed_file.h"
#include "storage/engine/backup_mark.h"

#include <fcntl.h>

#include "storage/engine/job.h"

namespace inkwell::storage {
namespace {

// A writer takes the first byte, and then waits for the range, which readers share.
constexpr off_t kPendingByte = 0x40000000;
constexpr off_t kSharedStart = kPendingByte + 2;
constexpr off_t kSharedSize = 510;

constexpr Duration kBetweenLooksForUpdate = std::chrono::milliseconds(1);
constexpr Duration kTimeToEndReads = std::chrono::milliseconds(250);

bool SetSharedLock(const DatabaseFile& file, int16_t type) {
  struct flock lock{.l_type = type, .l_start = kSharedStart, .l_len = kSharedSize};
  return fcntl(file.descriptor(), F_OFD_SETLK, &lock) == 0;
}

bool HasPendingLock(const DatabaseFile& file) {
  struct flock lock{.l_type = F_RDLCK, .l_start = kPendingByte, .l_len = 1};
  return fcntl(file.descriptor(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

}  // namespace

absl::Status FollowedFile::Lease::Check() const {
  if (!file_->reads_must_end_.load(std::memory_order_relaxed)) return absl::OkStatus();
  const absl::Duration limit = absl::FromChrono(file_->settings_.max_follow_delay);
  return WithMetadata(kSnapshotTooOld("reads have held up an update of this copy for ",
                                      absl::FormatDuration(limit), " (--max-follow-delay)"),
                      "limit", "max-follow-delay");
}

// The watch comes first, so that it hears if the file is replaced after it was opened.
absl::StatusOr<std::shared_ptr<FollowedFile>> FollowedFile::Open(const std::string& path,
                                                                 const Settings& settings) {
  ABSL_ASSIGN_OR_RETURN(UpdateLog log, UpdateLog::Watch(path));
  ABSL_ASSIGN_OR_RETURN(std::shared_ptr<const DatabaseFile> file, DatabaseFile::Share(path));
  return std::make_shared<FollowedFile>(std::move(file), std::move(log), settings);
}

std::unique_ptr<FollowedFile::Lease> FollowedFile::TryLease() {
  absl::MutexLock lock(mutex_);
  const TimePoint now = Clock::now();
  const bool yields = LetsUpdateGoFirst(now);
  if (yields && !leases_.empty()) return nullptr;
  if (yields || (leases_.empty() && !TryLock())) {
    unavailable_since_ = unavailable_since_.value_or(now);
    return nullptr;
  }
  unavailable_since_.reset();
  return std::make_unique<Lease>(shared_from_this(), leases_.insert(leases_.end(), now));
}

// While a long read holds the update up in any case, other reads need not wait. Only a backup
// outlasts the limit, and they need not wait for that either.
bool FollowedFile::LetsUpdateGoFirst(TimePoint now) {
  if (update_waits_since_ || now - looked_for_update_at_ >= kBetweenLooksForUpdate) {
    looked_for_update_at_ = now;
    const bool waits = HasPendingLock(*file_);
    update_waits_since_ = waits ? std::optional(update_waits_since_.value_or(now)) : std::nullopt;
  }
  if (!update_waits_since_) return reads_must_end_ = false;
  const Duration overdue = now - *update_waits_since_ - settings_.max_follow_delay;
  reads_must_end_ = overdue > Duration::zero() && overdue < kTimeToEndReads;
  if (overdue >= kTimeToEndReads) update_waits_since_ = now;
  return reads_must_end_ || leases_.empty() || now - leases_.front() < kTick;
}

bool FollowedFile::TryLock() {
  const bool locked = SetSharedLock(*file_, F_RDLCK);
  log_.CatchUp();
  if (!locked) return false;
  if (!log_.whole()) {
    SetSharedLock(*file_, F_UNLCK);
    return false;
  }
  if (!version_ || version_->number != log_.version()) {
    version_ = std::make_shared<Version>(file_, FileStamp::Of(file_->descriptor()), log_.version());
  }
  return true;
}

void FollowedFile::Release(std::list<TimePoint>::iterator place) {
  absl::MutexLock lock(mutex_);
  leases_.erase(place);
  if (leases_.empty()) SetSharedLock(*file_, F_UNLCK);
}

Duration FollowedFile::unavailable_for() const {
  absl::MutexLock lock(mutex_);
  return unavailable_since_ ? Clock::now() - *unavailable_since_ : Duration::zero();
}

bool FollowedFile::CheckDetached() {
  absl::MutexLock lock(mutex_);
  log_.CatchUp();
  return log_.detached();
}

void FollowedFile::Report(Statistics& statistics) const {
  absl::MutexLock lock(mutex_);
  statistics.position = log_.position();
  statistics.position_age = AgeOf(log_.position_time());
}

}  // namespace inkwell::storage

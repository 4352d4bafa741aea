#include "storage/engine/follower.h"

#include <spdlog/spdlog.h>

#include "base/text.h"

namespace inkwell::storage {
namespace {

// Reads wait this long for an update to end.
constexpr Duration kLongestUpdate = std::chrono::seconds(3);

}  // namespace

absl::StatusOr<std::unique_ptr<CopySource>> Follower::Open(const std::string& path,
                                                           const Settings& settings) {
  ABSL_ASSIGN_OR_RETURN(std::shared_ptr<FollowedFile> file, FollowedFile::Open(path, settings));
  return std::unique_ptr<CopySource>(new Follower(path, settings, std::move(file)));
}

ReadSource::Lease Follower::Connect(std::unique_ptr<Connection>& connection,
                                    Connection::Options options) {
  std::unique_ptr<FollowedFile::Lease> lease = current()->TryLease();
  if (!lease) {
    ABSL_RETURN_IF_ERROR(status());
    return kBusy("the copy is being updated");
  }
  if (!connection || connection->Local<SharedVersion>() != lease->version) {
    const std::string uri =
        ImmutableFileUri(lease->version->file->descriptor(), lease->version->stamp);
    ABSL_ASSIGN_OR_RETURN(connection, Connection::Open(uri, settings(), options));
    connection->Local<SharedVersion>() = lease->version;
  }
  return lease;
}

bool Follower::IsOutdated(Connection& connection) const {
  absl::ReaderMutexLock lock(mutex_);
  return connection.Local<SharedVersion>() != newest_;
}

bool Follower::Refresh() {
  if (current()->CheckDetached()) TakeReplacement();
  bool changed = false;
  if (const std::unique_ptr<FollowedFile::Lease> lease = current()->TryLease()) {
    absl::MutexLock lock(mutex_);
    changed = std::exchange(newest_, lease->version) != lease->version;
  }
  const absl::Status now = status();
  if (std::exchange(was_serving_, now.ok()) == now.ok()) return changed;
  if (now.ok()) {
    spdlog::info("serving {} again", Printable(path()));
  } else {
    spdlog::error("stopped serving {}: {}", Printable(path()), ToError(now).message());
  }
  return true;
}

void Follower::TakeReplacement() {
  absl::StatusOr<std::shared_ptr<FollowedFile>> file = FollowedFile::Open(path(), settings());
  const bool repeated = std::exchange(last_refusal_, file.status()) == file.status();
  if (!file.ok()) {
    if (!repeated) spdlog::warn("keeping the old copy: {}", Printable(file.status().message()));
    return;
  }
  spdlog::info("switched to a new copy of {}", Printable(path()));
  absl::MutexLock lock(mutex_);
  file_.swap(*file);
}

absl::Status Follower::status() const {
  if (current()->unavailable_for() < kLongestUpdate) return absl::OkStatus();
  return kIoError(
      "an update of this copy has not been completed, and it is not served until Litestream has "
      "done that or restored it again");
}

std::shared_ptr<FollowedFile> Follower::current() const {
  absl::ReaderMutexLock lock(mutex_);
  return file_;
}

}  // namespace inkwell::storage

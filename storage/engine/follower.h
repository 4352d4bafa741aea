#pragma once

#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>

#include <memory>
#include <string>

#include "storage/engine/copy_source.h"
#include "storage/engine/followed_file.h"

namespace inkwell::storage {

// The copy that `litestream restore -f` keeps up to date at one path, also after it has started
// again with a new file. Nothing in the file says that it has changed, so each version gets new
// connections. Call Refresh every kTick.
class Follower final : public CopySource {
 public:
  static absl::StatusOr<std::unique_ptr<CopySource>> Open(const std::string& path,
                                                          const Settings& settings);

  Lease Connect(std::unique_ptr<Connection>& connection, Connection::Options options) override;
  bool IsOutdated(Connection& connection) const override;

  bool Refresh() override;
  absl::Status status() const override;
  void Report(Statistics& statistics) const override { current()->Report(statistics); }

 private:
  using SharedVersion = std::shared_ptr<const FollowedFile::Version>;

  Follower(const std::string& path, const Settings& settings, std::shared_ptr<FollowedFile> file)
      : CopySource(path, settings), file_(std::move(file)) {}

  void TakeReplacement();
  std::shared_ptr<FollowedFile> current() const;

  // For Refresh.
  absl::Status last_refusal_;
  bool was_serving_ = true;

  mutable absl::Mutex mutex_;
  std::shared_ptr<FollowedFile> file_ ABSL_GUARDED_BY(mutex_);
  SharedVersion newest_ ABSL_GUARDED_BY(mutex_);  // That Refresh has seen.
};

}  // namespace inkwell::storage

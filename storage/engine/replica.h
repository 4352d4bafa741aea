#pragma once

#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>

#include <memory>
#include <string>
#include <vector>

#include "storage/engine/copy_source.h"

namespace inkwell::storage {

// The last sound copy of a database that was found at one path.
// A connection stays with the copy that it was opened on.
class Replica final : public CopySource {
 public:
  static absl::StatusOr<std::unique_ptr<CopySource>> Open(const std::string& path,
                                                          const Settings& settings);

  Lease Connect(std::unique_ptr<Connection>& connection, Connection::Options options) override;
  bool IsOutdated(Connection& connection) const override;

  bool Refresh() override;
  absl::Status status() const override;

 private:
  struct Copy;
  using SharedCopy = std::shared_ptr<const Copy>;

  Replica(const std::string& path, const Settings& settings) : CopySource(path, settings) {}
  absl::StatusOr<SharedCopy> OpenCopy() const;
  bool TakeReplacement();
  SharedCopy current() const;

  std::vector<SharedCopy> replaced_;  // Kept for Refresh to close: freeing a large file is slow.
  absl::Status last_refusal_;

  mutable absl::Mutex mutex_;
  SharedCopy current_ ABSL_GUARDED_BY(mutex_);
  absl::Status status_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace inkwell::storage

#pragma once

#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>

#include <memory>
#include <string>
#include <vector>

#include "storage/engine/read_source.h"

namespace inkwell::storage {

inline absl::Status ReadOnlyDaemon() {
  return kReadOnlyDaemon("this daemon serves a copy (--read-only); send writes to the primary");
}

// What a read-only daemon serves: the last sound copy of a database that was found at one path.
// A connection stays with the copy that it was opened on. Thread-safe, but for Refresh.
class Replica final : public ReadSource {
 public:
  static absl::StatusOr<std::unique_ptr<Replica>> Open(const std::string& path,
                                                       const Settings& settings);

  absl::Status Connect(std::unique_ptr<Connection>& connection,
                       Connection::Options options) override;
  bool IsOutdated(Connection& connection) const override;

  // Looks at the path, and says whether the current copy or status() is now another.
  bool Refresh();

  // Fails while the current copy is one that was changed in place.
  absl::Status status() const;
  const std::string& path() const { return path_; }

 private:
  struct Copy;
  using SharedCopy = std::shared_ptr<const Copy>;

  Replica(std::string path, const Settings& settings)
      : path_(std::move(path)), settings_(settings) {}
  absl::StatusOr<SharedCopy> OpenCopy() const;
  bool TakeReplacement();
  SharedCopy current() const;

  const std::string path_;
  const Settings& settings_;
  std::vector<SharedCopy> replaced_;  // Kept for Refresh to close: freeing a large file is slow.
  absl::Status last_refusal_;

  mutable absl::Mutex mutex_;
  SharedCopy current_ ABSL_GUARDED_BY(mutex_);
  absl::Status status_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace inkwell::storage

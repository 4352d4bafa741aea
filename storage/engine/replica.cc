#include "storage/engine/replica.h"

#include <spdlog/spdlog.h>

#include "base/text.h"
#include "storage/engine/database_file.h"
#include "storage/hooks/immutable_file.h"

namespace inkwell::storage {

struct Replica::Copy {
  std::unique_ptr<DatabaseFile> file;
  FileStamp stamp;

  std::string uri() const { return ImmutableFileUri(file->descriptor(), stamp); }
};

absl::StatusOr<std::unique_ptr<CopySource>> Replica::Open(const std::string& path,
                                                          const Settings& settings) {
  std::unique_ptr<Replica> replica(new Replica(path, settings));
  absl::MutexLock lock(replica->mutex_);
  ABSL_ASSIGN_OR_RETURN(replica->current_, replica->OpenCopy());
  return replica;
}

absl::StatusOr<Replica::SharedCopy> Replica::OpenCopy() const {
  auto copy = std::make_shared<Copy>();
  ABSL_ASSIGN_OR_RETURN(copy->file, DatabaseFile::Share(path()));
  copy->stamp = FileStamp::Of(copy->file->descriptor());
  const auto read_schema = [&]() -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const auto connection, Connection::Open(copy->uri(), settings(), {}));
    return connection->Run("SELECT count(*) FROM sqlite_schema").status();
  };
  ABSL_RETURN_IF_ERROR(WithContext(read_schema(), path()));
  return copy;
}

ReadSource::Lease Replica::Connect(std::unique_ptr<Connection>& connection,
                                   Connection::Options options) {
  ABSL_RETURN_IF_ERROR(status());
  if (connection && !IsOutdated(*connection)) return nullptr;
  SharedCopy copy = current();
  ABSL_ASSIGN_OR_RETURN(connection, Connection::Open(copy->uri(), settings(), options));
  connection->Local<SharedCopy>() = std::move(copy);
  return nullptr;
}

bool Replica::IsOutdated(Connection& connection) const {
  return connection.Local<SharedCopy>() != current();
}

bool Replica::Refresh() {
  if (std::erase_if(replaced_, [](const SharedCopy& copy) { return copy.use_count() == 1; }) > 0) {
    spdlog::debug("closed a replaced copy; {} still in use", replaced_.size());
  }
  const SharedCopy copy = current();
  if (!copy->file->IsAtPath() && TakeReplacement()) return true;
  if (!status().ok() || FileStamp::Of(copy->file->descriptor()) == copy->stamp) return false;
  absl::MutexLock lock(mutex_);
  status_ = ChangedInPlace();
  spdlog::critical("stopped serving {}: {}", Printable(path()), ToError(status_).message());
  return true;
}

bool Replica::TakeReplacement() {
  absl::StatusOr<SharedCopy> copy = OpenCopy();
  const bool repeated = std::exchange(last_refusal_, copy.status()) == copy.status();
  if (!copy.ok()) {
    if (!repeated) spdlog::error("keeping the old copy: {}", Printable(copy.status().message()));
    return false;
  }
  absl::MutexLock lock(mutex_);
  replaced_.push_back(std::exchange(current_, *std::move(copy)));
  status_ = absl::OkStatus();
  spdlog::info("switched to a new copy of {}", Printable(path()));
  return true;
}

absl::Status Replica::status() const {
  absl::ReaderMutexLock lock(mutex_);
  return status_;
}

Replica::SharedCopy Replica::current() const {
  absl::ReaderMutexLock lock(mutex_);
  return current_;
}

}  // namespace inkwell::storage

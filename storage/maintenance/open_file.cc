#include "storage/maintenance/open_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "storage/errors.h"
#include "storage/settings.h"

namespace inkwell::storage {

absl::Status FileFailure(std::string_view action, const std::filesystem::path& path) {
  const int error = errno;
  const ErrorKind& kind = error == ENOSPC || error == EDQUOT ? kDiskFull : kIoError;
  return kind("cannot ", action, " ", path.string(), ": ", std::generic_category().message(error));
}

absl::StatusOr<OpenFile> OpenFile::ForReading(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return FileFailure("open", path);
  return OpenFile(path, descriptor);
}

absl::StatusOr<OpenFile> OpenFile::CreateBeside(const std::filesystem::path& neighbour) {
  const std::filesystem::path directory = neighbour.parent_path();
  std::string path = directory / "inkwell-partial-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) return FileFailure("create a file in", directory);
  return OpenFile(path, descriptor);
}

OpenFile::~OpenFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

absl::StatusOr<uint64_t> OpenFile::Size() const {
  struct stat facts = {};
  if (fstat(descriptor_, &facts) != 0) return FileFailure("measure", path_);
  return static_cast<uint64_t>(facts.st_size);
}

absl::StatusOr<std::string> OpenFile::Read() {
  std::string bytes(512 * kKiB, '\0');
  const ssize_t size = TEMP_FAILURE_RETRY(read(descriptor_, bytes.data(), bytes.size()));
  if (size < 0) return FileFailure("read", path_);
  bytes.resize(size);
  return bytes;
}

absl::Status OpenFile::Append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t size = TEMP_FAILURE_RETRY(write(descriptor_, bytes.data(), bytes.size()));
    if (size < 0) return FileFailure("write", path_);
    bytes.remove_prefix(size);
  }
  return absl::OkStatus();
}

absl::Status OpenFile::Sync() {
  return fsync(descriptor_) == 0 ? absl::OkStatus() : FileFailure("sync", path_);
}

}  // namespace inkwell::storage

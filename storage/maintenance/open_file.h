#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace inkwell::storage {

// DISK_FULL or IO_ERROR, for the system call that has just failed to `action` the file.
absl::Status FileFailure(std::string_view action, const std::filesystem::path& path);

// A descriptor, which is read or written from start to end.
class OpenFile {
 public:
  static absl::StatusOr<OpenFile> ForReading(const std::filesystem::path& path);
  // A new file of mode 0600, with a random name, in the directory of `neighbour`.
  static absl::StatusOr<OpenFile> CreateBeside(const std::filesystem::path& neighbour);

  OpenFile(OpenFile&& other) noexcept
      : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~OpenFile();

  const std::filesystem::path& path() const { return path_; }
  absl::StatusOr<uint64_t> Size() const;

  // The next part, which is empty at the end.
  absl::StatusOr<std::string> Read();
  absl::Status Append(std::string_view bytes);
  absl::Status Sync();

 private:
  OpenFile(std::filesystem::path path, int descriptor)
      : path_(std::move(path)), descriptor_(descriptor) {}

  std::filesystem::path path_;
  int descriptor_;
};

}  // namespace inkwell::storage

#include "storage/engine/database_file.h"

#include <absl/strings/match.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <filesystem>
#include <system_error>

#include "storage/errors.h"

namespace inkwell::storage {

absl::StatusOr<std::unique_ptr<DatabaseFile>> DatabaseFile::Claim(const std::string& path) {
  namespace fs = std::filesystem;
  if (path.empty()) return kCannotOpen("the database path is empty");
  if (path == ":memory:") return kCannotOpen(":memory: is not durable; give the path of a file");
  if (absl::StartsWithIgnoreCase(path, "file:") || path.contains("://")) {
    return kCannotOpen(path, " is a URI; give the path of a file");
  }
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  if (!fs::is_directory(absolute.parent_path(), error)) {
    return kCannotOpen("the directory ", absolute.parent_path().string(), " does not exist");
  }
  if (fs::exists(absolute, error) && !fs::is_regular_file(absolute, error)) {
    return kCannotOpen(path, " is not a regular file");
  }
  const int descriptor = open(absolute.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (descriptor < 0) return kCannotOpen(path, ": ", std::generic_category().message(errno));
  std::unique_ptr<DatabaseFile> file(new DatabaseFile(absolute, descriptor));
  if (flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
    if (errno == EWOULDBLOCK) return kCannotOpen("another daemon is already serving ", path);
    return kCannotOpen("cannot lock ", path, ": ", std::generic_category().message(errno));
  }
  // SQLite would take a file of one byte for an empty database, and overwrite it.
  std::string start(16, '\0');
  const ssize_t size = pread(descriptor, start.data(), start.size(), 0);
  if (size != 0 && start != std::string_view("SQLite format 3\0", 16)) {
    return kCannotOpen(path, " is not a database: it has no SQLite header");
  }
  return file;
}

DatabaseFile::~DatabaseFile() { close(descriptor_); }

}  // namespace inkwell::storage

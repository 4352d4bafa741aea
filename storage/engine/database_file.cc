#include "storage/engine/database_file.h"

#include <absl/strings/match.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <filesystem>
#include <system_error>

#include "storage/errors.h"
#include "storage/sqlite/journals.h"

namespace inkwell::storage {

absl::StatusOr<std::unique_ptr<DatabaseFile>> DatabaseFile::Claim(const std::string& path) {
  return Open(path, /*shared=*/false);
}

absl::StatusOr<std::unique_ptr<DatabaseFile>> DatabaseFile::Share(const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(auto file, Open(path, /*shared=*/true));
  if (const auto journal = PendingJournal(path)) {
    return kCannotOpen(path, " is in use or incomplete: ", *journal, " is not empty");
  }
  return file;
}

absl::StatusOr<std::unique_ptr<DatabaseFile>> DatabaseFile::Open(const std::string& path,
                                                                 bool shared) {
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
  const int descriptor =
      open(absolute.c_str(), (shared ? O_RDONLY : O_RDWR | O_CREAT) | O_CLOEXEC, 0600);
  if (descriptor < 0) return kCannotOpen(path, ": ", std::generic_category().message(errno));
  std::unique_ptr<DatabaseFile> file(new DatabaseFile(absolute, descriptor));
  ABSL_RETURN_IF_ERROR(file->Lock(shared, path));

  // A power failure can tear the first page of a new database, which its journal then undoes.
  if (!shared && fs::file_size(absolute.string() + "-journal", error) > 0 && !error) return file;
  // SQLite would take a file of one byte for an empty database, and overwrite it.
  std::string start(16, '\0');
  const ssize_t size = pread(descriptor, start.data(), start.size(), 0);
  if ((size != 0 || shared) && start != std::string_view("SQLite format 3\0", 16)) {
    return kCannotOpen(path, " is not a database: it has no SQLite header");
  }
  return file;
}

absl::StatusOr<std::unique_ptr<DatabaseFile>> DatabaseFile::ClaimSidecar(
    const std::string& path, const std::string& database) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return kCannotOpen(path, ": ", std::generic_category().message(errno));
  std::unique_ptr<DatabaseFile> file(new DatabaseFile(path, descriptor));
  ABSL_RETURN_IF_ERROR(file->Lock(/*shared=*/false, database));
  return file;
}

DatabaseFile::DatabaseFile(std::string path, int descriptor)
    : path_(std::move(path)), descriptor_(descriptor), id_(FileId::Of(descriptor)) {}

absl::Status DatabaseFile::Lock(bool shared, std::string_view database) const {
  if (flock(descriptor_, (shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0) return absl::OkStatus();
  if (errno == EWOULDBLOCK) return kCannotOpen("another daemon is already serving ", database);
  return kCannotOpen("cannot lock ", path_, ": ", std::generic_category().message(errno));
}

bool DatabaseFile::IsAtPath() const { return FileId::At(path_.c_str()) == id_; }

DatabaseFile::~DatabaseFile() { close(descriptor_); }

}  // namespace inkwell::storage

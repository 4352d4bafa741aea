#include "client/cli/backup_folder.h"

#include <absl/time/clock.h>
#include <absl/time/time.h>

#include <ranges>
#include <set>

namespace inkwell::cli {
namespace {

std::string BackupNameAt(absl::Time time) {
  return absl::FormatTime("inkwell-%Y-%m-%dT%H-%M-%E3SZ.db", time, absl::UTCTimeZone());
}

bool IsBackupName(const std::string& name) {
  absl::Time time;
  return absl::ParseTime("inkwell-%Y-%m-%dT%H-%M-%E*SZ.db", name, &time, nullptr) &&
         BackupNameAt(time) == name;
}

}  // namespace

std::string NewBackupIn(const std::filesystem::path& folder) {
  return folder / BackupNameAt(absl::Now());
}

absl::Status RemoveOlderBackups(const std::filesystem::path& newest, size_t count) try {
  namespace fs = std::filesystem;
  std::set<fs::path, std::greater<>> others;
  for (const fs::path& file : fs::directory_iterator(fs::absolute(newest).parent_path())) {
    if (file.filename() != newest.filename() && IsBackupName(file.filename())) others.insert(file);
  }
  for (const fs::path& file : others | std::views::drop(count - 1)) fs::remove(file);
  return absl::OkStatus();
} catch (const std::filesystem::filesystem_error& error) {
  return absl::ErrnoToStatus(error.code().value(), "cannot remove " + error.path1().string());
}

}  // namespace inkwell::cli

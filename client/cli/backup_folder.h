// A folder of backups, each of which is named by its time.
#pragma once

#include <absl/status/status.h>

#include <filesystem>
#include <string>

namespace inkwell::cli {

std::string NewBackupIn(const std::filesystem::path& folder);

// Keeps `newest`, even if the clock was set back, and so many others that `count` are left. It
// touches no file whose name is not that of a backup.
absl::Status RemoveOlderBackups(const std::filesystem::path& newest, size_t count);

}  // namespace inkwell::cli

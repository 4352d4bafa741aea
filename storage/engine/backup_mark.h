// The file NAME-backed-up, whose time is that of the last scheduled backup of the database NAME.
#pragma once

#include <absl/status/status.h>

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

#include "storage/errors.h"
#include "storage/settings.h"

namespace inkwell::storage {

inline std::string BackupMarkOf(const std::string& database) { return database + "-backed-up"; }

inline absl::Status MarkBackup(const std::string& database) {
  if (std::ofstream(BackupMarkOf(database))) return absl::OkStatus();
  return kIoError("cannot write ", BackupMarkOf(database));
}

inline Duration AgeOf(std::filesystem::file_time_type time) {
  return std::max<Duration>(std::filesystem::file_time_type::clock::now() - time, {});
}

// Nothing if the file is absent.
inline std::optional<Duration> AgeOfFile(const std::string& path) {
  std::error_code error;
  const auto written = std::filesystem::last_write_time(path, error);
  if (error) return std::nullopt;
  return AgeOf(written);
}

}  // namespace inkwell::storage

#pragma once

#include <absl/status/statusor.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace inkwell {

inline absl::StatusOr<std::string> ReadWholeFile(const std::filesystem::path& path) {
  errno = 0;
  std::ifstream file(path, std::ios::binary);
  std::ostringstream bytes;
  if (file) bytes << file.rdbuf();
  if (errno != 0) return absl::ErrnoToStatus(errno, "cannot read " + path.string());
  return std::move(bytes).str();
}

}  // namespace inkwell

#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace inkwell::storage {

// The WAL or journal without which `database` may be incomplete, if it has one.
inline std::optional<std::string> PendingJournal(const std::filesystem::path& database) {
  std::error_code error;
  const std::string target = std::filesystem::canonical(database, error);
  for (const char* suffix : {"-wal", "-journal"}) {
    if (std::filesystem::file_size(target + suffix, error) > 0 && !error) return target + suffix;
  }
  return std::nullopt;
}

}  // namespace inkwell::storage

// Which files of a directory are migrations, and their order, by the names that common tools give.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <vector>

namespace inkwell::cli {

// The file of version 1, then of version 2, and so on. Fails if the order is in doubt.
absl::StatusOr<std::vector<std::filesystem::path>> ListMigrationFiles(
    const std::filesystem::path& directory);

}  // namespace inkwell::cli

// Reads a plan from a directory of SQL files, or from a JSON file.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <string>
#include <vector>

#include "storage/migrations/history.h"

namespace inkwell::cli {

struct PlanFiles {
  struct Origin {
    std::filesystem::path file;
    std::filesystem::path name;  // Within the directory.
    std::vector<int> lines;      // Of each statement; none for JSON.
  };

  // Reads the plan, and checks it as the daemon will.
  static absl::StatusOr<PlanFiles> Read(const std::string& module,
                                        const std::filesystem::path& path);

  // `status`, naming the file and line if it is about a version or a statement of this plan.
  absl::Status Locate(const absl::Status& status) const;

  std::string module;
  storage::Migrations migrations;
  std::vector<Origin> origins;  // One for each migration.
};

}  // namespace inkwell::cli

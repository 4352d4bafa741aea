// What the process may really use of the machine.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace inkwell::server {

struct Machine {
  // From the affinity mask, and from the process's control groups and those above them, in version
  // 1 or 2. /proc and /sys are looked for under `root`.
  static Machine Inspect(const std::filesystem::path& root = "/");

  size_t cpus = 1;  // A quota of one and a half counts as two.
  bool has_cpu_quota = false;
  std::optional<size_t> memory_limit;
};

}  // namespace inkwell::server

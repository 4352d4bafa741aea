#include "server/config/machine.h"

#include <absl/strings/str_split.h>
#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace inkwell::server {
namespace {

namespace fs = std::filesystem;

// The directories whose limits on `controller` bind this process. Some may not exist: a container
// sees only its own part of the tree, at the top.
std::vector<fs::path> ControlGroups(const fs::path& root, std::string_view controller) {
  std::vector<fs::path> groups;
  std::ifstream memberships(root / "proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    const std::vector<std::string_view> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    const std::vector<std::string_view> controllers = absl::StrSplit(fields[1], ',');
    if (!fields[1].empty() && !std::ranges::contains(controllers, controller)) continue;
    fs::path group = root / "sys/fs/cgroup" / fields[1];
    groups.push_back(group);
    for (const fs::path& part : fs::path(fields[2]).relative_path())
      groups.push_back(group /= part);
  }
  return groups;
}

// In CPUs. Where there is no quota, version 2 has "max" and version 1 has -1.
std::optional<double> CpuQuotaOf(const fs::path& group) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

// Where there is no limit, version 2 has "max" and version 1 has nearly 2^63.
std::optional<size_t> MemoryLimitOf(const fs::path& group) {
  constexpr size_t kNoLimit = size_t{1} << 60;
  size_t limit = 0;
  if (!(std::ifstream(group / "memory.max") >> limit)) {
    std::ifstream(group / "memory.limit_in_bytes") >> limit;
  }
  return limit > 0 && limit < kNoLimit ? std::optional(limit) : std::nullopt;
}

}  // namespace

Machine Machine::Inspect(const fs::path& root) {
  Machine machine;
  cpu_set_t allowed;
  machine.cpus = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : std::thread::hardware_concurrency();
  for (const fs::path& group : ControlGroups(root, "cpu")) {
    const std::optional<double> quota = CpuQuotaOf(group);
    if (!quota) continue;
    machine.has_cpu_quota = true;
    machine.cpus = std::min(machine.cpus, static_cast<size_t>(std::ceil(*quota)));
  }
  for (const fs::path& group : ControlGroups(root, "memory")) {
    if (const std::optional<size_t> limit = MemoryLimitOf(group)) {
      machine.memory_limit = std::min(*limit, machine.memory_limit.value_or(*limit));
    }
  }
  return machine;
}

}  // namespace inkwell::server

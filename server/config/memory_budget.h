// How --memory-limit is shared out.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>

#include "storage/settings.h"

namespace inkwell::server {

inline constexpr size_t kLeastMemoryLimit = 128 * storage::kMiB;

// A third of a control group's limit is left for the kernel's cache of the files, and for bursts.
inline size_t DefaultMemoryLimit(std::optional<size_t> of_control_group) {
  if (!of_control_group) return 512 * storage::kMiB;
  return std::max(kLeastMemoryLimit, *of_control_group / 3 * 2 / storage::kMiB * storage::kMiB);
}

struct MemoryBudget {
  explicit MemoryBudget(size_t limit)
      : calls(limit / 4),
        sql(limit / 16 * 3),
        writer_cache(std::min(limit / 32 * 3, 48 * storage::kMiB)),
        quick_reader_caches(std::min(limit / 16, 32 * storage::kMiB)),
        request_size(std::min(limit / 16, 32 * storage::kMiB)),
        snapshots(std::min<size_t>(limit / (8 * storage::kMiB), 64)),
        places(std::min<size_t>(limit / (128 * storage::kKiB), 4096)) {}

  size_t calls;  // gRPC's buffers take half as much again.
  size_t sql;
  size_t writer_cache;
  size_t quick_reader_caches;
  size_t request_size;
  size_t snapshots;
  size_t places;  // For calls, and for connections.
};

}  // namespace inkwell::server

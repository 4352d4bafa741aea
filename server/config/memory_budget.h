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
  // For the program itself, its threads, and what the allocator holds in reserve.
  static constexpr size_t kFixed = 64 * storage::kMiB;

  explicit MemoryBudget(size_t limit)
      : shared(limit - kFixed),
        calls(shared / 7 * 2),
        sql(shared / 14 * 3),
        writer_cache(std::min(shared / 28 * 3, 48 * storage::kMiB)),
        quick_reader_caches(std::min(shared / 14, 32 * storage::kMiB)),
        request_size(std::min(shared / 14, 32 * storage::kMiB)),
        snapshots(std::min<size_t>(shared / (7 * storage::kMiB), 64)),
        places(std::min<size_t>(shared / (224 * storage::kKiB), 4096)) {}

  size_t shared;
  size_t calls;  // gRPC's buffers take half as much again.
  size_t sql;
  size_t writer_cache;
  size_t quick_reader_caches;
  size_t request_size;
  size_t snapshots;
  size_t places;  // For calls, whose small messages are never refused, and for connections.
};

}  // namespace inkwell::server

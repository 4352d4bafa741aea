#include "storage/engine/wal_room.h"

#include <sys/statvfs.h>

#include <algorithm>

namespace inkwell::storage {

WalRoom WalRoom::Measure(const Settings& settings, int descriptor, size_t wal_bytes) {
  constexpr size_t kLeastLimit = 256 * kKiB;
  size_t limit = settings.max_wal_size;
  size_t free = SIZE_MAX;
  if (struct statvfs disk{}; fstatvfs(descriptor, &disk) == 0 && disk.f_blocks > 0) {
    free = disk.f_bavail * disk.f_frsize;
    limit = std::min(limit, std::max(kLeastLimit, (free + wal_bytes) / 2));
  }
  return {.usual = std::min(64 * kMiB, limit / 4),
          .limit = limit,
          .between_pauses = std::min(limit / 8, free / 256)};
}

}  // namespace inkwell::storage

#pragma once

#include <cstddef>

#include "storage/settings.h"

namespace inkwell::storage {

// How large the WAL may grow.
struct WalRoom {
  // What Settings::max_wal_size and the disk of the database at `descriptor` allow now. Copying the
  // WAL may add as much to the database, so it gets half of what it has and what is free.
  static WalRoom Measure(const Settings& settings, int descriptor, size_t wal_bytes);

  size_t usual = 0;  // At this size it is due to be started over.
  size_t limit = 0;
  // Past the limit, what it may grow by before the writer waits for Litestream again. Writes thus
  // get slower as the disk fills.
  size_t between_pauses = 0;
};

}  // namespace inkwell::storage

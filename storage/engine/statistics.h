#pragma once

#include <cstdint>
#include <optional>

#include "storage/settings.h"

namespace inkwell::storage {

// What keeps the WAL past its limit.
enum class WalHolder { kNothing, kLargeTransaction, kLongRead, kOtherProcess };

// What an engine is doing at one moment. The parts are not read at the very same instant.
struct Statistics {
  Duration uptime{};
  uint64_t file_bytes = 0;
  uint64_t wal_bytes = 0;
  WalHolder wal_holder = WalHolder::kNothing;
  size_t queued_writes = 0;
  size_t queued_write_bytes = 0;
  size_t queued_reads = 0;
  size_t running_reads = 0;  // In the pool; those of quick readers are too brief to count.
  size_t open_write_transactions = 0;
  size_t open_read_transactions = 0;  // With result streams.
  Duration oldest_reader{};
  std::optional<uint64_t> position;  // Of a followed file.
  Duration position_age{};
  std::optional<Duration> backup_age;
};

}  // namespace inkwell::storage

#include "storage/hooks/sql_memory.h"

#include <sqlite3.h>

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "storage/settings.h"

namespace inkwell::storage {
namespace {

constexpr int64_t kLargeBlock = 128 * kKiB;

// Each has room for the connection's page cache to fill.
constexpr int64_t kReaderAllowance = 2 * kMiB;
constexpr int64_t WriterAllowance(const Settings& settings) {
  return static_cast<int64_t>(settings.writer_cache_size / 3 * 4);
}

struct SmallBlocks {
  int64_t allowance_left = WriterAllowance({});
  int64_t counted = 0;  // In `sql_memory_used`, in steps of kLargeBlock.
};

sqlite3_mem_methods system_memory;
int64_t sql_memory_limit = 0;
int64_t writer_allowance = 0;
std::atomic<int64_t> sql_memory_used = 0;
constinit thread_local SmallBlocks small_blocks;

bool BlockFits(int64_t size) {
  if (size < kLargeBlock && size <= small_blocks.allowance_left + small_blocks.counted) return true;
  return sql_memory_used + std::max(size, kLargeBlock) <= sql_memory_limit;
}

int64_t SizeOfBlock(void* block) { return block != nullptr ? system_memory.xSize(block) : 0; }

// `size` is negative for a block that is freed.
void CountBlock(int64_t size) {
  if (size >= kLargeBlock || size <= -kLargeBlock) {
    sql_memory_used += size;
    return;
  }
  SmallBlocks& mine = small_blocks;
  mine.allowance_left -= size;
  if (mine.allowance_left >= 0 && mine.counted == 0) return;
  const int64_t due =
      std::max<int64_t>(0, kLargeBlock - 1 - mine.allowance_left) / kLargeBlock * kLargeBlock;
  if (due != mine.counted) sql_memory_used += due - mine.counted;
  mine.counted = due;
}

}  // namespace

void LimitSqlMemory(const Settings& settings) {
  sql_memory_limit = static_cast<int64_t>(settings.max_sql_memory);
  writer_allowance = WriterAllowance(settings);
  sqlite3_config(SQLITE_CONFIG_GETMALLOC, &system_memory);
  sqlite3_mem_methods methods = system_memory;
  methods.xMalloc = [](int size) {
    void* block = BlockFits(size) ? system_memory.xMalloc(size) : nullptr;
    CountBlock(SizeOfBlock(block));
    return block;
  };
  methods.xFree = [](void* block) {
    CountBlock(-SizeOfBlock(block));
    system_memory.xFree(block);
  };
  methods.xRealloc = [](void* block, int size) {
    const int64_t before = SizeOfBlock(block);
    void* moved = BlockFits(size) ? system_memory.xRealloc(block, size) : nullptr;
    if (moved != nullptr) CountBlock(-before);
    CountBlock(SizeOfBlock(moved));
    return moved;
  };
  sqlite3_config(SQLITE_CONFIG_MALLOC, &methods);
}

void RenewSqlAllowance(bool writer) {
  if (small_blocks.counted != 0) sql_memory_used -= small_blocks.counted;
  small_blocks = {writer ? writer_allowance : kReaderAllowance};
}

}  // namespace inkwell::storage

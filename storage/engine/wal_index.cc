#include "storage/engine/wal_index.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdint>

namespace inkwell::storage {
namespace {

constexpr int kFrameCountOffset = 16;
constexpr int kCopiedCountOffset = 96;
constexpr int kReadMarksOffset = 100;
constexpr int kReadLocksOffset = 123;
constexpr int kReadMarks = 5;

}  // namespace

int WalIndex::frames() const { return IntegerAt(kFrameCountOffset); }

// A reader with the first mark uses none of the WAL, and keeps any more from being copied.
bool WalIndex::AnotherProcessIsBehind() const {
  for (int mark = 0; mark < kReadMarks; ++mark) {
    struct flock lock{.l_type = F_WRLCK, .l_start = kReadLocksOffset + mark, .l_len = 1};
    if (fcntl(descriptor_, F_GETLK, &lock) != 0 || lock.l_type == F_UNLCK) continue;
    if (IntegerAt(mark == 0 ? kCopiedCountOffset : kReadMarksOffset + 4 * mark) < frames())
      return true;
  }
  return false;
}

int WalIndex::IntegerAt(int offset) const {
  int32_t integer = 0;
  return pread(descriptor_, &integer, sizeof integer, offset) == sizeof integer ? integer : 0;
}

}  // namespace inkwell::storage

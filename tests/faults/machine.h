// The system calls and the allocator under SQLite, recorded and made to fail. The product runs
// unchanged above them, with its own VFS layer and SQLite's real Unix VFS. Thread-safe.
#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <vector>

#include "tests/faults/disk.h"

namespace inkwell::test {

struct Fault {
  // A set of these says which calls count.
  enum Call : unsigned {
    kRead = 1,
    kWrite = 2,
    kTruncate = 4,
    kSync = 8,
    kSharedMemory = 16,  // Growing or mapping the WAL's index.
    kAllocation = 32,
  };
  static constexpr size_t kUntilHealed = -1;

  unsigned calls = 0;
  int error = 0;      // The errno.
  size_t count = 1;   // How many calls in a row fail.
  size_t passes = 0;  // How many succeed before that.

  // The first write to fail leaves all of its bytes, and not half: an error does not say which.
  bool arrives = false;
};

namespace machine {

// Call before SQLite is used. From then on no sync reaches the real disk: see Disk.
void Install();

// Starts a new record of what happens in `directory`, on a disk that takes `sync_time` to sync the
// WAL. A sync stores only what was written before it began.
void Record(const std::filesystem::path& directory, std::chrono::microseconds sync_time = {});
size_t EventCount();
std::vector<DiskEvent> EventsFrom(size_t first);

void Inject(const Fault& injected);
// Ends the fault, and says whether it made any call fail.
bool Heal();

// While they are held, a sync of the WAL begins and then waits for EndHeldSync.
void HoldSyncs(bool held);
void AwaitHeldSync();
void EndHeldSync();

}  // namespace machine
}  // namespace inkwell::test

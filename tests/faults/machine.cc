#include "tests/faults/machine.h"

#include <absl/log/check.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "storage/sqlite/profile.h"

namespace inkwell::test::machine {
namespace {

using Kind = DiskEvent::Kind;

// Held for the whole of each call, but for the time that a sync takes, so that the record has the
// true order.
std::recursive_mutex mutex;
std::string recorded_directory;
std::vector<DiskEvent> events;
Fault fault;
size_t failures = 0;
std::optional<std::thread::id> failed_to_sync_wal;
std::chrono::microseconds wal_sync_time;

std::condition_variable_any syncs_changed;
bool holding_syncs = false;
size_t held_syncs_begun = 0;
size_t held_syncs_ended = 0;

std::atomic<bool> allocations_count = false;
sqlite3_mem_methods allocator;

bool Strikes(Fault::Call call) {
  const std::lock_guard lock(mutex);
  if ((fault.calls & call) == 0 || failures == fault.count) return false;
  if (fault.passes > 0) {
    --fault.passes;
    return false;
  }
  ++failures;
  errno = fault.error;
  return true;
}

std::string PathOf(int descriptor) {
  std::array<char, PATH_MAX> path;
  const std::string link = "/proc/self/fd/" + std::to_string(descriptor);
  const ssize_t size = readlink(link.c_str(), path.data(), path.size());
  PCHECK(size > 0);
  return {path.data(), static_cast<size_t>(size)};
}

// SQLite builds the WAL's index anew after any crash, so that is left out.
void Note(Kind kind, const std::string& path, size_t offset = 0, std::string_view bytes = {}) {
  if (!path.starts_with(recorded_directory) || path.ends_with("-shm")) return;
  if (kind == Kind::kOpen && path == recorded_directory) return;
  events.push_back(
      {kind, path.substr(path.rfind('/') + 1), offset, std::make_shared<std::string>(bytes)});
}

int Open(const char* path, int flags, int mode) {
  const std::lock_guard lock(mutex);
  const int descriptor = open(path, flags, mode);
  if (descriptor >= 0) Note(Kind::kOpen, path);
  return descriptor;
}

int Unlink(const char* path) {
  const std::lock_guard lock(mutex);
  if (unlink(path) != 0) return -1;
  Note(Kind::kUnlink, path);
  return 0;
}

ssize_t Read(int descriptor, void* data, size_t size, off_t offset) {
  return Strikes(Fault::kRead) ? -1 : pread(descriptor, data, size, offset);
}

ssize_t Write(int descriptor, const void* data, size_t size, off_t offset) {
  const std::lock_guard lock(mutex);
  const std::string path = PathOf(descriptor);
  const bool is_index = path.ends_with("-shm");
  const bool fails = Strikes(is_index ? Fault::kSharedMemory : Fault::kWrite);
  if (fails && (is_index || failures > 1)) return -1;
  if (fails && !fault.arrives) size /= 2;
  const ssize_t written = pwrite(descriptor, data, size, offset);
  PCHECK(written >= 0);
  Note(Kind::kWrite, path, offset, {static_cast<const char*>(data), static_cast<size_t>(written)});
  if (fails) errno = fault.error;
  return fails ? -1 : written;
}

int Truncate(int descriptor, off_t size) {
  const std::lock_guard lock(mutex);
  if (Strikes(Fault::kTruncate) || ftruncate(descriptor, size) != 0) return -1;
  Note(Kind::kTruncate, PathOf(descriptor), size);
  return 0;
}

void* Map(void* address, size_t size, int protection, int flags, int descriptor, off_t offset) {
  if (Strikes(Fault::kSharedMemory)) return MAP_FAILED;
  return mmap(address, size, protection, flags, descriptor, offset);
}

// Says how often the WAL was changed meanwhile.
size_t TakeTimeToSyncWal(std::unique_lock<std::recursive_mutex>& lock) {
  const size_t began = events.size();
  if (holding_syncs) {
    const size_t number = ++held_syncs_begun;
    syncs_changed.notify_all();
    syncs_changed.wait(lock, [&] { return held_syncs_ended >= number; });
  } else if (wal_sync_time.count() > 0) {
    syncs_changed.wait_for(lock, wal_sync_time, [] { return false; });
  }
  return std::count_if(events.begin() + began, events.end(), [](const DiskEvent& event) {
    return event.file.ends_with("-wal") &&
           (event.kind == Kind::kWrite || event.kind == Kind::kTruncate);
  });
}

int Sync(int descriptor) {
  std::unique_lock lock(mutex);
  const std::string path = PathOf(descriptor);
  if (path == recorded_directory) {  // SQLite ignores a failure here.
    Note(Kind::kSyncDirectory, path);
    return 0;
  }
  const bool is_wal = path.ends_with("-wal");
  const size_t missed =
      is_wal && path.starts_with(recorded_directory) ? TakeTimeToSyncWal(lock) : 0;
  // Linux tells every descriptor of a failure. The writer and the checkpointer each have their own.
  const std::thread::id self = std::this_thread::get_id();
  const bool fails = Strikes(Fault::kSync) || (is_wal && failed_to_sync_wal.value_or(self) != self);
  if (fails && is_wal && !failed_to_sync_wal) failed_to_sync_wal = self;
  Note(fails ? Kind::kFailedSync : Kind::kSync, path, missed);
  if (fails) errno = EIO;
  return fails ? -1 : 0;
}

bool AllocationFails() { return allocations_count && Strikes(Fault::kAllocation); }

void InstallAllocator() {
  CHECK_EQ(sqlite3_config(SQLITE_CONFIG_GETMALLOC, &allocator), SQLITE_OK);
  sqlite3_mem_methods failing = allocator;
  failing.xMalloc = [](int size) { return AllocationFails() ? nullptr : allocator.xMalloc(size); };
  failing.xRealloc = [](void* block, int size) {
    return AllocationFails() ? nullptr : allocator.xRealloc(block, size);
  };
  CHECK_EQ(sqlite3_config(SQLITE_CONFIG_MALLOC, &failing), SQLITE_OK);
  // A connection's own pool would hide most allocations.
  CHECK_EQ(sqlite3_config(SQLITE_CONFIG_LOOKASIDE, 0, 0), SQLITE_OK);
}

template <typename Function>
void Replace(const char* name, Function* function) {
  sqlite3_vfs* vfs = sqlite3_vfs_find("unix");
  CHECK(vfs->xGetSystemCall(vfs, name) != nullptr) << "SQLite does not use " << name;
  CHECK_EQ(vfs->xSetSystemCall(vfs, name, reinterpret_cast<sqlite3_syscall_ptr>(function)), 0);
}

}  // namespace

void Install() {
  static std::once_flag once;
  std::call_once(once, [] {
    InstallAllocator();
    CHECK_OK(storage::InitializeSqlite({}));
    Replace("open", Open);
    Replace("unlink", Unlink);
    Replace("pread64", Read);
    Replace("pwrite64", Write);
    Replace("ftruncate", Truncate);
    Replace("mmap", Map);
  });
}

void Record(const std::filesystem::path& directory, std::chrono::microseconds sync_time) {
  const std::lock_guard lock(mutex);
  wal_sync_time = sync_time;
  recorded_directory = std::filesystem::canonical(directory);
  events.clear();
  failed_to_sync_wal.reset();
}

size_t EventCount() {
  const std::lock_guard lock(mutex);
  return events.size();
}

std::vector<DiskEvent> EventsFrom(size_t first) {
  const std::lock_guard lock(mutex);
  return {events.begin() + first, events.end()};
}

void Inject(const Fault& injected) {
  const std::lock_guard lock(mutex);
  fault = injected;
  failures = 0;
  allocations_count = (fault.calls & Fault::kAllocation) != 0;
}

bool Heal() {
  const std::lock_guard lock(mutex);
  fault = {};
  allocations_count = false;
  failed_to_sync_wal.reset();
  return std::exchange(failures, 0) > 0;
}

void HoldSyncs(bool held) {
  const std::lock_guard lock(mutex);
  holding_syncs = held;
  held_syncs_ended = held_syncs_begun;
  syncs_changed.notify_all();
}

void AwaitHeldSync() {
  std::unique_lock lock(mutex);
  syncs_changed.wait(lock, [] { return held_syncs_begun > held_syncs_ended; });
}

void EndHeldSync() {
  AwaitHeldSync();
  const std::lock_guard lock(mutex);
  ++held_syncs_ended;
  syncs_changed.notify_all();
}

}  // namespace inkwell::test::machine

// These two take the place of the C library's, for SQLite and for our WAL layer alike.
extern "C" int fsync(int fd) { return inkwell::test::machine::Sync(fd); }
extern "C" int fdatasync(int fildes) { return inkwell::test::machine::Sync(fildes); }

// For LD_PRELOAD: makes every sync as slow as on a cloud disk.
#include "tests/bench/sync_delay/sync_delay.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>

namespace {

int DelayedSync(int call, int descriptor) {
  timespec left{.tv_sec = 0, .tv_nsec = inkwell::bench::kSyncDelay.count()};
  TEMP_FAILURE_RETRY(nanosleep(&left, &left));
  return static_cast<int>(syscall(call, descriptor));
}

}  // namespace

extern "C" int fsync(int descriptor) { return DelayedSync(SYS_fsync, descriptor); }
extern "C" int fdatasync(int descriptor) { return DelayedSync(SYS_fdatasync, descriptor); }

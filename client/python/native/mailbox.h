#pragma once

#include <absl/synchronization/mutex.h>
#include <sys/eventfd.h>

#include <cstdint>
#include <utility>
#include <vector>

#include "base/poller.h"

namespace inkwell::python {

// Tells an event loop which of its calls have finished, through a descriptor that it can wait for.
class Mailbox {
 public:
  int fileno() const { return signal_.get(); }

  // From any thread.
  void Post(uint64_t key) {
    const absl::MutexLock lock(mutex_);
    if (keys_.empty()) eventfd_write(fileno(), 1);
    keys_.push_back(key);
  }

  std::vector<uint64_t> Take() {
    const absl::MutexLock lock(mutex_);
    if (eventfd_t count = 0; !keys_.empty()) eventfd_read(fileno(), &count);
    return std::exchange(keys_, {});
  }

 private:
  const Descriptor signal_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  absl::Mutex mutex_;
  std::vector<uint64_t> keys_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace inkwell::python

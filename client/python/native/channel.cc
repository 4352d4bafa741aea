#include "client/python/native/channel.h"

#include <absl/synchronization/mutex.h>
#include <pthread.h>

#include <utility>

namespace inkwell::python {
namespace {

// The first thread that waits for any abseil mutex measures the CPU's clock, for some milliseconds,
// and later ones wait for its result. In a child that is forked meanwhile, that result never comes.
void FinishMutexSetUp() {
  absl::Mutex mutex;
  const absl::MutexLock lock(mutex);
  const bool never = false;
  mutex.AwaitWithTimeout(absl::Condition(&never), absl::ZeroDuration());
}

}  // namespace

int Channel::Generation() {
  static int generation = pthread_atfork(FinishMutexSetUp, nullptr, [] { ++generation; });
  return generation;
}

Channel::~Channel() {
  Close();
  if (generation_ != Generation()) Leak(parts_);
}

Channel::Parts& Channel::parts() {
  if (std::exchange(generation_, Generation()) != Generation()) {
    Leak(parts_);
    parts_ = std::make_unique<Parts>(options_);
    if (closed_) parts_->dispatcher.Close();
  }
  return *parts_;
}

void Channel::Close() {
  if (!std::exchange(closed_, true) && generation_ == Generation()) parts_->dispatcher.Close();
}

}  // namespace inkwell::python

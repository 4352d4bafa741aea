// TSan cannot see inside the prebuilt libraries. These definitions take the place of abseil's locks
// in the whole process. They poll instrumented atomics, and order nothing that abseil's would not,
// except that shared locks are exclusive.
#ifdef INKWELL_TSAN

#include <absl/synchronization/mutex.h>

#include <chrono>
#include <thread>

// SQLite reads its WAL index without locks, by design. A status counts its references in abseil.
extern "C" const char* __tsan_default_suppressions() {
  return "called_from_lib:libsqlite3.so\n"
         "race:StatusRep::Unref\n";
}

namespace absl {
ABSL_NAMESPACE_BEGIN
namespace {

using synchronization_internal::KernelTimeout;

constexpr intptr_t kHeld = 8;  // The bit that the library's AssertHeld looks at.

template <typename Done>
bool Poll(const Done& done, KernelTimeout timeout = KernelTimeout::Never()) {
  while (!done()) {
    if (timeout.ToChronoDuration().count() == 0) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  return true;
}

}  // namespace

bool Mutex::try_lock() {
  intptr_t free = 0;
  return mu_.compare_exchange_strong(free, kHeld, std::memory_order_acquire,
                                     std::memory_order_relaxed);
}
void Mutex::lock() {
  Poll([this] { return try_lock(); });
}
void Mutex::unlock() { mu_.store(0, std::memory_order_release); }
void Mutex::lock_shared() { lock(); }
void Mutex::unlock_shared() { unlock(); }
void ReleasableMutexLock::Release() { std::exchange(mu_, nullptr)->unlock(); }

bool Mutex::AwaitCommon(const Condition& condition, KernelTimeout timeout) {
  if (condition.Eval()) return true;
  unlock();
  return LockWhenCommon(condition, timeout, true);
}

bool Mutex::LockWhenCommon(const Condition& condition, KernelTimeout timeout, bool) {
  const auto locked_and_true = [&] {
    lock();
    if (condition.Eval()) return true;
    unlock();
    return false;
  };
  if (Poll(locked_and_true, timeout)) return true;
  lock();
  return condition.Eval();
}

void CondVar::Signal() { cv_.fetch_add(1, std::memory_order_relaxed); }
void CondVar::SignalAll() { Signal(); }

bool CondVar::WaitCommon(Mutex* mutex, KernelTimeout timeout) {
  const intptr_t before = cv_.load(std::memory_order_relaxed);
  mutex->unlock();
  const bool woken = Poll([&] { return cv_.load(std::memory_order_relaxed) != before; }, timeout);
  mutex->lock();
  return !woken;
}

ABSL_NAMESPACE_END
}  // namespace absl

#endif

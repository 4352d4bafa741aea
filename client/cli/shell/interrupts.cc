#include "client/cli/shell/interrupts.h"

#include <semaphore.h>

#include <atomic>
#include <csignal>

namespace inkwell::cli {
namespace {

// What a signal handler may touch.
sem_t interrupt_posted;
std::atomic<bool> interrupted = false;

}  // namespace

Interrupts::Interrupts() {
  sem_init(&interrupt_posted, 0, 0);
  thread_ = std::jthread([this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      if (sem_wait(&interrupt_posted) != 0) continue;
      const absl::MutexLock lock(mutex_);
      if (cancel_) cancel_();
    }
  });
  struct sigaction action = {};
  action.sa_handler = [](int) {
    interrupted = true;
    sem_post(&interrupt_posted);
  };
  sigaction(SIGINT, &action, nullptr);
}

Interrupts::~Interrupts() {
  std::signal(SIGINT, SIG_DFL);
  thread_.request_stop();
  sem_post(&interrupt_posted);
}

bool Interrupts::Take() { return interrupted.exchange(false); }

void Interrupts::SetCancel(std::function<void()> cancel) {
  const absl::MutexLock lock(mutex_);
  cancel_ = std::move(cancel);
}

}  // namespace inkwell::cli

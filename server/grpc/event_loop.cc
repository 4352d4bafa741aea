#include "server/grpc/event_loop.h"

#include <grpcpp/alarm.h>

#include "base/queue_events.h"

namespace inkwell::server {
namespace {

constexpr int kMaxEventsToGather = 64;
constexpr storage::Duration kMaxTimeToGather = std::chrono::microseconds(500);

bool Dispatch(const std::optional<QueueEvent>& event) {
  if (event) static_cast<Event*>(event->tag)->Handle(event->ok);
  return event.has_value();
}

struct TimedTask final : Event {
  void Handle(bool /*ok*/) override {
    task();
    delete this;
  }

  grpc::Alarm alarm;
  Loop::Task task;
};

}  // namespace

void EventLoop::Start() {
  thread_ = std::jthread([this] { Run(); });
}

void EventLoop::Run() {
  while (!(stopping_ && ports_ == 0)) {
    Dispatch(AwaitEvent(*queue_, engine().settings().busy_poll));
    if (!has_gathered()) continue;
    TakeArrivedEvents();
    RunGathered();
  }
  // The writer may still report a halt, and must not ring a queue that has shut down.
  while (!CloseUnlessWoken()) Dispatch(AwaitEvent(*queue_));
  queue_->Shutdown();
  while (AwaitEvent(*queue_)) {
  }
}

void EventLoop::TakeArrivedEvents() {
  const storage::TimePoint end = storage::Clock::now() + kMaxTimeToGather;
  for (int events = 0; events < kMaxEventsToGather; ++events) {
    if (!Dispatch(TakeReadyEvent(*queue_)) || storage::Clock::now() > end) break;
  }
}

void EventLoop::RunAfter(storage::Duration pause, Task task) {
  auto* timed = new TimedTask;
  timed->task = std::move(task);
  timed->alarm.Set(queue(), std::chrono::system_clock::now() + pause, static_cast<Event*>(timed));
}

void EventLoop::Stop() {
  Post([this] { stopping_ = true; });
  thread_.join();
  CloseReaders();
}

}  // namespace inkwell::server

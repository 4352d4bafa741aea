#include "server/framed/framed_loop.h"

#include <absl/log/check.h>
#include <sys/eventfd.h>

#include <array>
#include <ranges>

#include "base/busy_poll.h"

namespace inkwell::server {

using std::chrono::milliseconds;

FramedLoop::FramedLoop(Shared& shared, storage::Engine& engine, Readers readers)
    : Loop(shared, engine, std::move(readers)), doorbell_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  PCHECK(poller_.Watch(doorbell_.get(), nullptr));
}

void FramedLoop::Start() {
  thread_ = std::jthread([this] { Run(); });
}

void FramedLoop::Stop() {
  Post([this] {
    stopping_ = true;
    for (Watcher* watcher : watchers_) watcher->OnStopping();
  });
  thread_.join();
  CloseReaders();
}

void FramedLoop::ShedStalledCalls(double share) {
  Loop::ShedStalledCalls(share);
  Post([this] {
    const storage::TimePoint now = storage::Clock::now();
    for (Watcher* watcher : std::ranges::to<std::vector>(watchers_)) watcher->OnSecond(now);
  });
}

void FramedLoop::Run() {
  while (!(stopping_ && watchers_.empty() && CloseUnlessWoken())) {
    AwaitEvents();
    RunDueTasks();
    if (!has_gathered()) continue;
    TakeEvents(milliseconds(0));
    RunDueTasks();
    RunGathered();
  }
}

void FramedLoop::AwaitEvents() {
  const auto take_ready = [this] { return TakeEvents(milliseconds(0)); };
  if (!soon_.empty()) return (void)take_ready();
  if (BusyPoll(engine().settings().busy_poll, take_ready)) return;
  if (timed_.empty()) return (void)TakeEvents(std::nullopt);
  const storage::Duration left = timed_.begin()->first - storage::Clock::now();
  TakeEvents(std::max(std::chrono::ceil<milliseconds>(left), milliseconds(0)));
}

bool FramedLoop::TakeEvents(std::optional<milliseconds> timeout) {
  std::array<Poller::Event, 64> room;
  const std::span<Poller::Event> events = poller_.Wait(room, timeout);
  for (const Poller::Event& event : events) {
    woken_ |= event.tag == nullptr;
    if (event.tag != nullptr) static_cast<Watcher*>(event.tag)->OnEvent(event);
  }
  return !events.empty();
}

void FramedLoop::RunDueTasks() {
  if (std::exchange(woken_, false)) RunPosted();
  due_.swap(soon_);
  while (!timed_.empty() && timed_.begin()->first <= storage::Clock::now()) {
    due_.push_back(std::move(timed_.extract(timed_.begin()).mapped()));
  }
  for (Task& task : due_) task();
  due_.clear();
}

// Each write is an event, so the count is never read.
void FramedLoop::Wake() { eventfd_write(doorbell_.get(), 1); }

void FramedLoop::RunAfter(storage::Duration pause, Task task) {
  timed_.emplace(storage::Clock::now() + pause, std::move(task));
}

}  // namespace inkwell::server

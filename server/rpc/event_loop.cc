#include "server/rpc/event_loop.h"

#include <spdlog/spdlog.h>

#include <queue>

#include "proto/support/queue_events.h"
#include "server/rpc/call.h"

namespace inkwell::server {
namespace {

constexpr int kMaxEventsToGather = 64;
constexpr storage::Duration kMaxTimeToGather = std::chrono::microseconds(500);

bool Dispatch(const std::optional<QueueEvent>& event) {
  if (event) static_cast<Event*>(event->tag)->Handle(event->ok);
  return event.has_value();
}

}  // namespace

EventLoop::EventLoop(std::unique_ptr<grpc::ServerCompletionQueue> queue, storage::Engine& engine,
                     Admission& admission, std::unique_ptr<storage::QuickReader> reader,
                     std::unique_ptr<storage::QuickReader> side_reader)
    : queue_(std::move(queue)),
      engine_(engine),
      admission_(admission),
      reader_(std::move(reader)),
      side_thread_(std::make_unique<SideThread>(std::move(side_reader))) {}

void EventLoop::Start() {
  thread_ = std::jthread([this] { Run(); });
}

void EventLoop::Run() {
  while (!(stopping_ && calls_.empty())) {
    // Many clients share each wake-up, and those on this machine need the core more.
    const bool polls = !pipeline_senders_.many();
    Dispatch(AwaitEvent(*queue_, polls ? engine_.settings().busy_poll : storage::Duration()));
    if (!gathered_.empty()) RunGathered();
  }
  while (!CloseUnlessRung()) Dispatch(AwaitEvent(*queue_));
  queue_->Shutdown();
  while (AwaitEvent(*queue_)) {
  }
}

// The writer may still report a halt, and must not ring a queue that has shut down.
bool EventLoop::CloseUnlessRung() {
  absl::MutexLock lock(mutex_);
  closed_ = posted_.empty();
  return closed_;
}

void EventLoop::RunGathered() {
  const storage::TimePoint end = storage::Clock::now() + kMaxTimeToGather;
  for (int events = 0; events < kMaxEventsToGather; ++events) {
    if (!Dispatch(TakeReadyEvent(*queue_)) || storage::Clock::now() > end) break;
  }
  for (Task& task : gathered_) task();
  gathered_.clear();
  reader_->Release();
}

void EventLoop::Drain() {
  Post([this] {
    draining_ = true;
    for (Call* call : calls_) call->OnDrain();
  });
}

void EventLoop::ReportWriterHalted() {
  Post([this] {
    for (Call* call : calls_) call->OnWriterHalted();
  });
}

void EventLoop::ReportChangedTokens() {
  Post([this] {
    for (Call* call : calls_) call->OnChangedTokens();
  });
}

// A call watches before it reads, and this follows the commit, so one of them sees the other.
void EventLoop::ReportAnnouncedCommit() {
  if (!has_commit_watchers_ || wake_posted_.exchange(true)) return;
  // The commit's own replies go first.
  Post([this] { AfterPosted([this] { WakeCommitWatchers(); }); });
}

void EventLoop::WakeCommitWatchers() {
  wake_posted_ = false;
  for (Call* call : commit_watchers_) call->OnAnnouncedCommit();
  reader_->Release();
}

// After a failure, the next read tries again.
void EventLoop::ReportNewCopy() {
  Post([this] { reader_->CatchUp().IgnoreError(); });
  side_thread_->Post([](storage::QuickReader& reader) { reader.CatchUp().IgnoreError(); });
}

void EventLoop::ShedStalledCalls(double share) {
  Post([this, share] {
    const storage::TimePoint now = storage::Clock::now();
    std::priority_queue<std::pair<double, Call*>> stalled;
    double total = 0;
    for (Call* call : calls_) {
      const double held = call->StalledShare(now);
      if (held > 0) stalled.emplace(held, call);
      total += held;
    }
    int shed = 0;
    for (; total > share && !stalled.empty(); stalled.pop(), ++shed) {
      total -= stalled.top().first;
      stalled.top().second->Cancel();
    }
    if (shed == 0) return;
    spdlog::warn(
        "cancelled {} calls whose clients do not read, to keep room in --max-call-memory and "
        "--max-queue-size",
        shed);
  });
}

void EventLoop::Stop() {
  Post([this] { stopping_ = true; });
  thread_.join();
  side_thread_.reset();
  reader_.reset();
}

void EventLoop::Post(Task task) {
  {
    absl::MutexLock lock(mutex_);
    if (closed_) return;
    posted_.push_back(std::move(task));
    if (posted_.size() > 1) return;
  }
  doorbell_.Ring();
}

void EventLoop::Handle(bool /*ok*/) {
  {
    absl::MutexLock lock(mutex_);
    running_.swap(posted_);
  }
  while (!running_.empty()) {
    for (Task& task : running_) task();
    running_.clear();
    running_.swap(after_posted_);
  }
}

}  // namespace inkwell::server

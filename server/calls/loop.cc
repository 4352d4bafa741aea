#include "server/calls/loop.h"

#include <spdlog/spdlog.h>

#include <queue>

#include "server/calls/call.h"

namespace inkwell::server {

Loop::Loop(Shared& shared, storage::Engine& engine, Readers readers)
    : shared_(shared),
      engine_(engine),
      reader_(std::move(readers.own)),
      side_thread_(std::make_unique<SideThread>(std::move(readers.side))) {}

void Loop::Drain() {
  Post([this] {
    draining_ = true;
    for (Call* call : calls_) call->OnShuttingDown();
  });
}

void Loop::ReportWriterHalted() {
  Post([this] {
    for (Call* call : calls_) call->OnWriterHalted();
  });
}

void Loop::ReportChangedTokens() {
  Post([this] {
    for (Call* call : calls_) call->OnChangedTokens();
  });
}

// A call watches before it reads, and this follows the commit, so one of them sees the other.
void Loop::ReportAnnouncedCommit() {
  if (!has_commit_watchers_ || wake_posted_.exchange(true)) return;
  // The commit's own replies go first.
  Post([this] { Defer(When::kAfterPosted, [this] { WakeCommitWatchers(); }); });
}

void Loop::WakeCommitWatchers() {
  wake_posted_ = false;
  const storage::QuickReader::Scope snapshot(*reader_);
  for (Call* call : commit_watchers_) call->OnAnnouncedCommit();
}

// After a failure, the next read tries again.
void Loop::ReportNewCopy() {
  Post([this] { reader_->CatchUp().IgnoreError(); });
  side_thread_->Post([](storage::QuickReader& reader) { reader.CatchUp().IgnoreError(); });
}

void Loop::Rest() {
  Post([this] { reader_->Rest(); });
  side_thread_->Post([](storage::QuickReader& reader) { reader.Rest(); });
}

void Loop::ShedStalledCalls(double share) {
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
        "cancelled {} calls whose clients do not read within --stall-timeout, to keep room in "
        "--max-call-memory and --max-queue-size",
        shed);
  });
}

void Loop::Post(Task task) {
  {
    absl::MutexLock lock(mutex_);
    if (closed_) return;
    posted_.push_back(std::move(task));
    if (posted_.size() > 1) return;
  }
  Wake();
}

void Loop::Defer(When when, Task task) {
  switch (when) {
    case When::kAfterPosted:
      return after_posted_.push_back(std::move(task));
    case When::kAfterArrivals:
      return gathered_.push_back(std::move(task));
    case When::kAfterOthers:
      return Post(std::move(task));
    case When::kAfterPause:
      return RunAfter(std::chrono::milliseconds(2), std::move(task));
  }
}

void Loop::RunPosted() {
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

void Loop::RunGathered() {
  const storage::QuickReader::Scope snapshot(*reader_);
  for (Task& task : gathered_) task();
  gathered_.clear();
}

bool Loop::CloseUnlessWoken() {
  absl::MutexLock lock(mutex_);
  closed_ = posted_.empty();
  return closed_;
}

void Loop::CloseReaders() {
  side_thread_.reset();
  reader_.reset();
}

}  // namespace inkwell::server

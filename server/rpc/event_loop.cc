#include "server/rpc/event_loop.h"

#include <absl/log/check.h>
#include <grpc/grpc.h>

#include "server/rpc/call.h"

namespace inkwell::server {

// The doorbell is a call that goes nowhere. gRPC completes an empty batch on it at once, on the
// thread that starts it, whereas an alarm would go by way of one of gRPC's own threads.
EventLoop::EventLoop(std::unique_ptr<grpc::ServerCompletionQueue> queue, storage::Engine& engine,
                     std::unique_ptr<storage::QuickReader> reader)
    : queue_(std::move(queue)),
      engine_(engine),
      reader_(std::move(reader)),
      doorbell_channel_(grpc_lame_client_channel_create("doorbell", GRPC_STATUS_UNAVAILABLE, "")),
      doorbell_(grpc_channel_create_call(doorbell_channel_, nullptr, 0, queue_->cq(),
                                         grpc_slice_from_static_string("/doorbell"), nullptr,
                                         gpr_inf_future(GPR_CLOCK_MONOTONIC), nullptr)) {}

EventLoop::~EventLoop() {
  grpc_call_unref(doorbell_);
  grpc_channel_destroy(doorbell_channel_);
}

void EventLoop::Start() {
  thread_ = std::jthread([this] { Run(); });
}

void EventLoop::Run() {
  void* tag = nullptr;
  bool ok = false;
  while (!(stopping_ && calls_.empty()) && queue_->Next(&tag, &ok)) {
    static_cast<Event*>(tag)->Handle(ok);
  }
  queue_->Shutdown();
  while (queue_->Next(&tag, &ok)) {
  }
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

void EventLoop::Stop() {
  Post([this] { stopping_ = true; });
  thread_.join();
  reader_.reset();
}

void EventLoop::Post(Task task) {
  {
    absl::MutexLock lock(mutex_);
    posted_.push_back(std::move(task));
    if (posted_.size() > 1) return;
  }
  CHECK_EQ(
      grpc_call_start_batch(doorbell_, nullptr, 0, static_cast<CompletionQueueTag*>(this), nullptr),
      GRPC_CALL_OK);
}

bool EventLoop::FinalizeResult(void** tag, bool* /*ok*/) {
  *tag = static_cast<Event*>(this);
  return true;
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

#pragma once

#include "inkwell/v1/outbox.pb.h"
#include "server/calls/call_job.h"
#include "storage/outbox/read.h"

namespace inkwell::server {

// OutboxService.Subscribe. It reads a page in a short snapshot, and the next only when that one has
// left, so a slow subscriber holds one page and nothing else. An announced commit wakes it.
class SubscribeCall final : public Call {
 public:
  explicit SubscribeCall(Arrival arrival) : Call(std::move(arrival)) {}

  void OnAnnouncedCommit() override;

 private:
  // What the call is waiting for.
  enum class Task { kNone, kRead, kRegister, kAwaitRoom };

  struct EngineJob final : CallJob {
    explicit EngineJob(SubscribeCall& call) : CallJob(call), owner(call) {}
    absl::Status Run(storage::Connection& connection) override;
    void OnFinished(const absl::Status& status) override;

    SubscribeCall& owner;
  };

  void OnMessage(Received message) override;
  void OnWritten(size_t /*bytes*/) override { Advance(); }

  void OnCancelled() override { StopAwaitingRoom(); }
  void OnShuttingDown() override;

  void Advance();
  // In a scope of the quick reader.
  void ReadIfDue();
  void Queue(Task task);
  void OnTaskDone(Task task, const absl::Status& status);
  void SendPage();
  void AwaitRoom(size_t bytes);
  void StopAwaitingRoom();

  v1::SubscribeRequest request_;  // Once a page has been sent, for what follows that page.
  storage::SubscriptionPage page_;
  Charge room_{loop().limits()};  // For the next page, after one that did not fit.
  EngineJob job_{*this};
  Task task_ = Task::kNone;
  bool answered_ = false;
  bool woken_ = false;
  bool has_backlog_ = false;
};

}  // namespace inkwell::server

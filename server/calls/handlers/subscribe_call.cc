#include "server/calls/handlers/subscribe_call.h"

#include "storage/engine/replica.h"
#include "storage/outbox/consumers.h"

namespace inkwell::server {

absl::Status SubscribeCall::EngineJob::Run(storage::Connection& connection) {
  if (owner.task_ == Task::kRegister) {
    return storage::RegisterConsumer(connection, owner.request_.consumer());
  }
  ABSL_ASSIGN_OR_RETURN(owner.page_, storage::ReadSubscriptionPage(connection, owner.request_));
  return absl::OkStatus();
}

void SubscribeCall::EngineJob::OnFinished(const absl::Status& status) {
  owner.OnTaskDone(std::exchange(owner.task_, Task::kNone), status);
  owner.Advance();
}

void SubscribeCall::OnMessage(Received message) {
  if (auto parsed = ParseSmallRequest(message->bytes(), request_); !parsed.ok()) {
    return Finish(parsed);
  }
  if (request_.has_consumer()) {  // It is stored, and holds back pruning.
    if (auto permitted = Permit(role(), Role::kWrite, "a named consumer"); !permitted.ok())
      return Finish(permitted);
    if (engine().settings().read_only) return Finish(storage::ReadOnlyDaemon());
  }
  job_.deadline = CallerDeadline();
  job_.bytes = message->size();
  WatchCommits();
  woken_ = true;
  Advance();
}

void SubscribeCall::OnAnnouncedCommit() {
  woken_ = true;
  ReadIfDue();
}

void SubscribeCall::Advance() {
  const storage::QuickReader::Scope snapshot(loop().reader());
  ReadIfDue();
}

void SubscribeCall::ReadIfDue() {
  if (task_ != Task::kNone || unsent_messages() > 0 || finishing() || cancelled()) return;
  const bool woken = std::exchange(woken_, false);
  if (has_backlog_) return Queue(Task::kRead);
  if (!woken) return;
  const std::optional<absl::Status> outcome =
      loop().reader().TryRead([this](auto& connection) { return job_.Run(connection); });
  outcome ? OnTaskDone(Task::kRead, *outcome) : Queue(Task::kRead);
}

void SubscribeCall::Queue(Task task) {
  using Side = storage::Engine::Side;
  task_ = task;
  engine().Submit(task == Task::kRegister ? Side::kWrite : Side::kRead, job_.HandOver());
}

void SubscribeCall::OnTaskDone(Task task, const absl::Status& status) {
  // No entry is shown to a consumer before its name is durable, and so holds pruning back.
  if (storage::kUnknownConsumer.Is(status)) return Queue(Task::kRegister);
  if (storage::kSnapshotTooOld.Is(status)) return Queue(Task::kRead);
  if (!status.ok()) return Finish(status);
  if (task == Task::kRead) return SendPage();
  woken_ = true;
}

void SubscribeCall::SendPage() {
  const size_t size = page_.message.size();
  const CallLimits& limits = loop().limits();
  if (size > limits.max_memory()) return Finish(limits.NoRoom());
  if (size > std::max(kSmallMessage, room_.bytes()) && !limits.HasRoomToSpare(size)) {
    return AwaitRoom(size);
  }
  request_.set_after_sequence(page_.cursor);
  request_.set_epoch(page_.epoch);
  has_backlog_ = !page_.caught_up;
  const bool first = !std::exchange(answered_, true);
  if (first || page_.has_entries) Write(std::move(page_.message));
  room_.Set(0);
}

// The page is read again then, so that a subscriber which waits holds nothing.
void SubscribeCall::AwaitRoom(size_t bytes) {
  std::exchange(page_, {});
  room_.Set(0);
  task_ = Task::kAwaitRoom;
  room_.SetInTurn(bytes, [this, hold = Hold(*this)]() mutable {
    loop().Post([this, hold = std::move(hold)] {
      task_ = Task::kNone;
      has_backlog_ = true;
      Advance();
    });
  });
}

// Another hold outlasts this one: the call has not ended yet, or its end is being handled.
void SubscribeCall::StopAwaitingRoom() {
  if (task_ == Task::kAwaitRoom && room_.StopWaiting()) task_ = Task::kNone;
}

void SubscribeCall::OnShuttingDown() {
  Call::OnShuttingDown();
  StopAwaitingRoom();
}

}  // namespace inkwell::server

#include "server/calls/session_call.h"

#include "server/calls/request_texts.h"

namespace inkwell::server {

void SessionCall::Parse(Received message, Message& request,
                        absl::AnyInvocable<void(absl::Status)> then) {
  const size_t size = message->size();
  if (auto room = KeepUnparsed(*message); !room.ok()) return then(room);
  auto parse = [this, message = std::move(message), &request](storage::QuickReader&) {
    return ParseRequest(message->bytes(), engine().settings(), request, request_charge_);
  };
  auto go_on = [this, &request, then = std::move(then)](const absl::Status& parsed) mutable {
    ForgetUnparsed();
    parsed.ok() ? NoteStatements(request) : DiscardRequest();
    if (!finishing()) then(parsed);
  };
  if (size <= kSmallMessage) return go_on(parse(loop().reader()));
  RunAside<absl::Status>(size, /*holds_others_up=*/begun(), std::move(parse), std::move(go_on));
}

// They are copied, since an idle transaction's request is gone.
void SessionCall::NoteStatements(const Message& request) {
  std::vector<storage::StatementText> statements = TextsOf(request);
  if (statements.empty()) return;
  const absl::MutexLock lock(latest_mutex_);
  latest_statements_.swap(statements);
}

storage::JobDescription SessionCall::Describe() const {
  const absl::MutexLock lock(latest_mutex_);
  return DescribeJob(latest_statements_);
}

void SessionCall::DiscardRequest() {
  arena_.Reset();
  request_charge_.Set(0);
}

void SessionCall::Begin(storage::Engine::Side side, storage::Duration idle_timeout,
                        bool may_stall) {
  if (side == storage::Engine::Side::kWrite) {
    if (auto permitted = Permit(role(), Role::kWrite, "writing"); !permitted.ok())
      return Finish(permitted);
  }
  if (auto room = engine().CheckRoom(side, request_charge_.bytes()); !room.ok())
    return Finish(room);
  session_hold_ = Hold(*this);
  session_ = engine().Begin(side, *this,
                            {.deadline = CallerDeadline(),
                             .bytes = request_charge_.bytes(),
                             .idle_timeout = idle_timeout,
                             .may_change_schema = role() == Role::kAdmin,
                             .may_stall = may_stall});
}

// The engine ends sessions itself.
void SessionCall::OnShuttingDown() {
  if (!begun()) Call::OnShuttingDown();
}

// No request is being parsed while a message waits.
std::optional<Call::Backlog> SessionCall::backlog() const {
  std::optional<Backlog> held = Call::backlog();
  if (held) held->memory += request_charge_.bytes();
  return held;
}

absl::Status SessionCall::SetReply(std::string reply) {
  ABSL_RETURN_IF_ERROR(loop().limits().CheckRoom(reply.size()));
  reply_ = std::move(reply);
  return absl::OkStatus();
}

void SessionCall::Step() {
  if (session_) session_->Step();
}

void SessionCall::StepDone() {
  loop().Post([this, reply = *std::exchange(reply_, {})]() mutable {
    Write(std::move(reply));
    OnReplyQueued();
  });
}

void SessionCall::SessionEnded(absl::Status status) {
  // A reply that was refused is not counted, and thousands could wait for the loop.
  if (!status.ok()) reply_.reset();
  loop().Post([this, status = std::move(status)] {
    const Hold hold = std::move(session_hold_);
    status.ok() && reply_ ? FinishWith(*std::move(reply_)) : Finish(status);
  });
}

}  // namespace inkwell::server

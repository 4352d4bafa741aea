#include "server/rpc/call.h"

#include "server/rpc/unary_call.h"

namespace inkwell::server {

void* Call::Tag::Arm() {
  armed_ = true;
  call_.Hold();
  return static_cast<Event*>(this);
}

void Call::Tag::Handle(bool ok) {
  armed_ = false;
  handle_(ok);
  call_.Release();
}

void Call::Await(const Endpoint& endpoint) {
  const auto new_stream = endpoint.route.method.new_stream;
  Call* call = new_stream != nullptr ? new_stream(endpoint) : new UnaryCall(endpoint);
  // gRPC returns this tag only if a caller comes, so it is armed then.
  call->context_.AsyncNotifyWhenDone(static_cast<Event*>(&call->done_));
  call->AskForCaller(call->accepted_.Arm());
}

Call::Call(const Endpoint& endpoint) : endpoint_(endpoint) { loop().calls_.insert(this); }

Call::~Call() {
  loop().calls_.erase(this);
  if (loop().commit_watchers_.erase(this) != 0) {
    loop().has_commit_watchers_ = !loop().commit_watchers_.empty();
  }
  if (!active_) return;
  --loop().active_calls_;
  loop().limits().Leave(kind_);
}

void Call::WatchCommits() {
  loop().commit_watchers_.insert(this);
  loop().has_commit_watchers_ = true;
}

void Call::OnAccepted(bool ok) {
  if (!ok) return;
  active_ = true;
  ++loop().active_calls_;
  ++loop().arrivals_;
  done_.Arm();
  role_ = endpoint_.services.gate().RoleOf(context_);
  if (endpoint_.route.descriptor->server_streaming()) kind_ = CallLimits::kStream;
  if (role_ == Role::kNobody) kind_ = CallLimits::kStranger;
  OnStart(loop().limits().Enter(kind_));
  Await(endpoint_);
}

void Call::OnChangedTokens() {
  if (!active_) return;
  const Role before = std::exchange(role_, endpoint_.services.gate().RoleOf(context_));
  if (role_ < before) Cancel();
}

double Call::StalledShare(storage::TimePoint now) {
  const std::optional<Backlog> held = backlog();
  if (!held || cancelled_) return 0;
  if (!stalled_since_) stalled_since_ = now;
  if (now - *stalled_since_ < std::chrono::milliseconds(900)) return 0;
  const auto part = [](size_t bytes, size_t limit) {
    return bytes > kSmallMessage ? static_cast<double>(bytes) / static_cast<double>(limit) : 0;
  };
  return std::max(part(held->memory, loop().limits().max_memory()),
                  part(held->queued, engine().settings().max_queue_size));
}

void Call::OnDone() {
  if (!context_.IsCancelled()) return;
  cancelled_ = true;
  OnCancelled();
}

storage::Deadline Call::CallerDeadline() const {
  storage::Deadline deadline{.cancelled = &cancelled_};
  const auto given = context_.deadline();
  if (given != std::chrono::system_clock::time_point::max()) {
    const storage::Duration left = given - std::chrono::system_clock::now();
    deadline.time =
        storage::Clock::now() + std::min<storage::Duration>(left, std::chrono::years(1));
  }
  return deadline;
}

}  // namespace inkwell::server

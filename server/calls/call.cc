#include "server/calls/call.h"

#include "server/calls/unary_call.h"

namespace inkwell::server {
namespace {

CallLimits::Kind KindOfCall(const Route& route, Role role) {
  if (role == Role::kNobody) return CallLimits::kStranger;
  if (route.method.answers_under_overload && role >= route.method.role)
    return CallLimits::kOperator;
  return route.descriptor->server_streaming() ? CallLimits::kStream : CallLimits::kUnary;
}

}  // namespace

Call::Hold Call::Accept(Arrival arrival) {
  const auto new_call = arrival.route.method.new_call;
  return Hold(*(new_call != nullptr ? new_call : New<UnaryCall>)(std::move(arrival)));
}

Call::Call(Arrival arrival)
    : loop_(arrival.loop),
      route_(arrival.route),
      port_(std::move(arrival.port)),
      caller_(loop_.shared().gate.Identify(port_->credentials())),
      kind_(KindOfCall(route_, caller_.role)) {
  loop_.calls_.insert(this);
  ++loop_.active_calls_;
  ++loop_.arrivals_;
}

Call::~Call() {
  loop_.calls_.erase(this);
  if (loop_.commit_watchers_.erase(this) != 0) {
    loop_.has_commit_watchers_ = !loop_.commit_watchers_.empty();
  }
  --loop_.active_calls_;
  loop_.limits().Leave(kind_);
}

void Call::Start() {
  timer_.Start(route_.observer);
  const absl::Status admitted = loop_.limits().Enter(kind_);
  absl::Status status = Permit(role(), route_.method.role, route_.method.name);
  status.Update(admitted);
  if (status.ok() && loop_.draining()) status = storage::ShuttingDown();
  status.ok() ? Read() : Finish(std::move(status));
}

void Call::WatchCommits() {
  loop_.commit_watchers_.insert(this);
  loop_.has_commit_watchers_ = true;
}

void Call::OnChangedTokens() {
  const Role now = loop_.shared().gate.Identify(port_->credentials()).role;
  if (now < std::exchange(caller_.role, now)) Cancel();
}

double Call::StalledShare(storage::TimePoint now) {
  const std::optional<Backlog> held = backlog();
  if (!held || cancelled_) return 0;
  if (!stalled_since_) stalled_since_ = now;
  if (now - *stalled_since_ < engine().settings().stall_timeout) return 0;
  const auto part = [](size_t bytes, size_t limit) {
    return bytes > kSmallMessage ? static_cast<double>(bytes) / static_cast<double>(limit) : 0;
  };
  return std::max(part(held->memory, loop().limits().max_memory()),
                  part(held->queued, engine().settings().max_queue_size));
}

void Call::OnCallerGone() {
  cancelled_ = true;
  if (may_await_turn_) loop_.limits().StopAwaitingParseTurn(this);
  OnCancelled();
}

// Joining its pieces takes it out of the transport's buffers, which slow all senders as they fill.
absl::Status Call::KeepUnparsed(Incoming& message) {
  ABSL_RETURN_IF_ERROR(unparsed_.TrySet(message.size()));
  message.bytes();
  return absl::OkStatus();
}

void Call::PostAside(size_t size, bool holds_others_up, SideThread::Task task) {
  if (holds_others_up || cancelled_ || size > engine().settings().max_request_size) {
    return loop_.side_thread().Post(std::move(task));
  }
  may_await_turn_ = true;
  loop_.limits().AwaitParseTurn(
      this, size, [&loop = loop_, task = std::move(task)](bool turn) mutable {
        loop.side_thread().Post([&loop, turn, task = std::move(task)](auto& reader) mutable {
          task(reader);
          if (turn) loop.limits().EndParseTurn();
        });
      });
}

void Call::Read() {
  if (!input_ended_ && !finishing() && !std::exchange(reading_, true)) port_->Read();
}

void Call::OnRead(Received message) {
  reading_ = false;
  input_ended_ = message == nullptr;
  if (!finishing()) input_ended_ ? OnEndOfInput() : OnMessage(std::move(message));
}

void Call::Enqueue(std::string message) {
  if (finishing()) return;
  unsent_.Set(unsent_.bytes() + message.size());
  outbox_.push_back(std::move(message));
}

void Call::Write(std::string message) {
  Enqueue(std::move(message));
  SendNext();
}

void Call::FinishWith(std::string message) {
  Enqueue(std::move(message));
  Finish(absl::OkStatus());
}

void Call::Finish(absl::Status status) {
  if (finishing()) return;
  timer_.Stop(status.code());
  status_ = std::move(status);
  SendNext();
}

std::optional<Call::Backlog> Call::backlog() const {
  if (!writing_) return std::nullopt;
  return Backlog{unsent_.bytes()};
}

void Call::SendNext() {
  if (writing_ || status_sent_) return;
  if (!outbox_.empty()) {
    std::string message = std::move(outbox_.front());
    outbox_.pop_front();
    writing_ = message.size();
    status_sent_ = outbox_.empty() && status_ == absl::OkStatus();
    port_->Write(std::move(message), /*last=*/status_sent_);
  } else if (finishing()) {
    status_sent_ = true;
    port_->Finish(*status_);
  }
}

void Call::OnSent() {
  const size_t bytes = *std::exchange(writing_, std::nullopt);
  unsent_.Set(unsent_.bytes() - bytes);
  stalled_since_.reset();
  SendNext();
  OnWritten(bytes);
}

}  // namespace inkwell::server

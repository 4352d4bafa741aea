#include "server/rpc/call.h"

#include "server/rpc/unary_call.h"

namespace inkwell::server {

absl::Status ParseRequest(std::string_view bytes, const storage::Settings& settings,
                          Message& request) {
  if (bytes.size() > settings.max_request_size) {
    return storage::PastLimit(kRequestTooLarge,
                              absl::StrCat("the request has ", bytes.size(), " bytes"),
                              "max-request-size", settings.max_request_size);
  }
  if (request.ParseFromString(bytes)) return absl::OkStatus();
  return storage::kInvalidRequest("the message is not a well-formed ", request.GetTypeName(),
                                  "; is every string in it valid UTF-8?");
}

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
  if (active_) --loop().active_calls_;
}

void Call::WatchCommits() {
  loop().commit_watchers_.insert(this);
  loop().has_commit_watchers_ = true;
}

void Call::OnAccepted(bool ok) {
  if (!ok) return;
  active_ = true;
  ++loop().active_calls_;
  done_.Arm();
  role_ = endpoint_.services.gate().RoleOf(context_);
  OnStart();
  Await(endpoint_);
}

void Call::OnChangedTokens() {
  if (!active_) return;
  const Role before = std::exchange(role_, endpoint_.services.gate().RoleOf(context_));
  if (role_ < before) context_.TryCancel();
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

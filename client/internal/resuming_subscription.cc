#include "client/internal/resuming_subscription.h"

#include "client/internal/server_stream.h"

namespace inkwell::client_internal {
namespace {

constexpr char kSubscribePath[] = "/inkwell.v1.OutboxService/Subscribe";

}  // namespace

ResumingSubscription::ResumingSubscription(std::shared_ptr<Connection> connection,
                                           v1::SubscribeRequest request, CallOptions options)
    : connection_(std::move(connection)),
      deadline_(options.timeout.transform(DeadlineAfter)),
      request_(std::move(request)) {
  const absl::MutexLock lock(mutex_);
  Open();
}

void ResumingSubscription::Open() {
  CallOptions options;
  if (deadline_) options.timeout = absl::FromChrono(*deadline_ - Clock::now());
  rpc_ = OpenStream<v1::SubscribeResponse>(connection_, kSubscribePath, request_, options);
}

bool ResumingSubscription::Read(v1::SubscribeResponse& message) {
  while (status_.ok()) {
    if (rpc_->Read(message)) {
      request_.set_after_sequence(message.cursor());
      request_.set_epoch(message.epoch());
      backoff_.Reset();
      return answered_ = true;
    }
    status_ = Resume(rpc_->status());
  }
  return false;
}

absl::Status ResumingSubscription::Resume(const absl::Status& ending) {
  const bool waited_in_vain = kTimedOut.Is(ending) && !deadline_;
  const bool daemon_gone = kShuttingDown.Is(ending) || kUnreachable.Is(ending) || waited_in_vain;
  if (!ending.ok() && !(answered_ && daemon_gone)) return ending;
  const absl::MutexLock lock(mutex_);
  if (mutex_.AwaitWithTimeout(absl::Condition(&cancelled_), absl::FromChrono(backoff_.Next()))) {
    return kCancelled("the caller cancelled the subscription");
  }
  Open();
  return absl::OkStatus();
}

void ResumingSubscription::Cancel() {
  const absl::MutexLock lock(mutex_);
  cancelled_ = true;
  rpc_->Cancel();
}

}  // namespace inkwell::client_internal

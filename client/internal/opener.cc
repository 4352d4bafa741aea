#include "client/internal/opener.h"

#include <algorithm>
#include <thread>
#include <utility>

namespace inkwell::client_internal {

Opener::Opener(std::shared_ptr<Connection> connection, std::optional<absl::Duration> timeout)
    : connection_(std::move(connection)), timeout_(timeout) {}

Attempt Opener::NewAttempt() {
  if (!deadline_) deadline_ = timeout_.transform(DeadlineAfter);
  Attempt attempt = connection_->NewAttempt(deadline_);
  reused_connection_ = attempt.reuses_connection;
  return attempt;
}

absl::Status Opener::AwaitRetry(const grpc::Status& status) {
  const ClientOptions& options = connection_->options();
  absl::Status failure = connection_->Failure(status);
  if (!MayReturn(EndingOf(status)) || !(options.wait_for_daemon || reused_connection_)) {
    return failure;
  }
  if (!give_up_) give_up_ = deadline_.value_or(DeadlineAfter(options.timeout));
  std::this_thread::sleep_until(std::min(Clock::now() + backoff_.Next(), *give_up_));
  return Clock::now() < *give_up_ ? absl::OkStatus() : connection_->TimedOut(failure);
}

}  // namespace inkwell::client_internal

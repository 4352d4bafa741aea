#pragma once

#include <absl/status/status.h>
#include <absl/time/time.h>

#include <memory>
#include <optional>

#include "client/internal/connection.h"

namespace inkwell::client_internal {

// The attempts to open one blocking stream. They go on until the daemon first answers.
class Opener {
 public:
  // `timeout` is for the whole stream, from the first attempt.
  Opener(std::shared_ptr<Connection> connection, std::optional<absl::Duration> timeout);

  const Connection& connection() const { return *connection_; }

  Attempt NewAttempt();

  // Takes the status of an attempt that had no answer and that is safe to repeat. Pauses and
  // returns OK if there should be another, and otherwise the failure.
  absl::Status AwaitRetry(const grpc::Status& status);

 private:
  std::shared_ptr<Connection> connection_;
  std::optional<absl::Duration> timeout_;
  std::optional<Deadline> deadline_;
  std::optional<Deadline> give_up_;
  bool reused_connection_ = false;
  Backoff backoff_;
};

}  // namespace inkwell::client_internal

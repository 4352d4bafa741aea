#pragma once

#include <absl/status/status.h>
#include <absl/synchronization/mutex.h>
#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/framed_hello.h"
#include "client/internal/policy.h"
#include "client/options.h"

namespace inkwell::client_internal {

inline constexpr ErrorKind kUnreachable{absl::StatusCode::kUnavailable, "UNAVAILABLE"};

// What one RPC is made with. It fails rather than waits if there is no daemon.
struct Attempt {
  std::shared_ptr<grpc::Channel> channel;
  std::unique_ptr<grpc::ClientContext> context;

  // If so, a failure may only mean that the daemon has restarted since the last call.
  bool reuses_connection = false;
};

// The one place where channels and contexts are made. Thread-safe.
class Connection {
 public:
  explicit Connection(ClientOptions options);

  const ClientOptions& options() const { return options_; }

  Attempt NewAttempt(std::optional<Deadline> deadline);
  // The same for a framed socket.
  FramedHello HelloFor(const char* path, std::optional<Deadline> deadline) const;

  // The status of an RPC that ended too early, with the address if the daemon did not give it.
  absl::Status Failure(const grpc::Status& status) const;

  // The status of a call whose deadline passed here. `last_failure` may be OK.
  absl::Status TimedOut(const absl::Status& last_failure) const;

 private:
  const ClientOptions options_;
  const std::string program_;
  const std::string authorization_;  // Empty without a token.
  absl::Mutex mutex_;
  std::shared_ptr<grpc::Channel> channel_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace inkwell::client_internal

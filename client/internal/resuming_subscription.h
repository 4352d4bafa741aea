#pragma once

#include <absl/synchronization/mutex.h>

#include <memory>
#include <optional>

#include "client/internal/connection.h"
#include "client/outbox.h"

namespace inkwell::client_internal {

// One Subscribe RPC after another, each starting where the last one ended.
class ResumingSubscription final : public Stream<v1::SubscribeResponse> {
 public:
  ResumingSubscription(std::shared_ptr<Connection> connection, v1::SubscribeRequest request,
                       CallOptions options);

  bool Read(v1::SubscribeResponse& message) override;
  const absl::Status& status() const override { return status_; }
  void Cancel() override;

 private:
  void Open() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Pauses and opens the next RPC, or gives the reason to end.
  absl::Status Resume(const absl::Status& ending);

  const std::shared_ptr<Connection> connection_;
  const std::optional<Deadline> deadline_;
  v1::SubscribeRequest request_;
  bool answered_ = false;
  Backoff backoff_;
  absl::Status status_;

  absl::Mutex mutex_;
  bool cancelled_ ABSL_GUARDED_BY(mutex_) = false;
  Subscription rpc_;  // The reading thread replaces it, under the lock.
};

}  // namespace inkwell::client_internal

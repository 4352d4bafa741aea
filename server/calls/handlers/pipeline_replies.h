#pragma once

#include <absl/functional/any_invocable.h>

#include <atomic>
#include <string>

#include "inkwell/v1/pipeline.pb.h"
#include "server/calls/call_limits.h"

namespace inkwell::server {

// Joins the replies of one Pipeline stream into messages.
class PipelineReplies {
 public:
  PipelineReplies(CallLimits& limits, absl::AnyInvocable<void(std::string)> send)
      : send_(std::move(send)), charge_(limits) {}

  // The size at which a message is sent.
  static constexpr size_t kMessageSize = 1 * storage::kMiB;

  void Add(const v1::Reply& reply);

  // Whether there are enough to give the client work while the rest are made.
  bool worth_a_message() const { return count_ >= 32; }

  // Sends those that have been added, if any.
  void Flush();

  // Gives how many bytes were unsent before.
  size_t NoteSent(size_t bytes) { return unsent_bytes_.fetch_sub(bytes); }

  // Added, and not yet taken by the client. For any thread.
  const std::atomic<size_t>& unsent_bytes() const { return unsent_bytes_; }

 private:
  absl::AnyInvocable<void(std::string)> send_;
  std::string message_;
  int count_ = 0;
  Charge charge_;
  std::atomic<size_t> unsent_bytes_ = 0;
};

}  // namespace inkwell::server

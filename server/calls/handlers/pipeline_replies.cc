#include "server/calls/handlers/pipeline_replies.h"

#include "base/framing.h"

namespace inkwell::server {

void PipelineReplies::Add(const v1::Reply& reply) {
  const size_t before = message_.size();
  AppendElement(reply, message_);
  ++count_;
  unsent_bytes_.store(unsent_bytes_.load(std::memory_order_relaxed) + message_.size() - before,
                      std::memory_order_relaxed);
  if (message_.size() >= kMessageSize && before > 0) {
    // A large reply travels alone, so that it fits a default client's limit.
    std::string last = message_.substr(before);
    message_.resize(before);
    Flush();
    message_ = std::move(last);
  }
  if (message_.size() >= kMessageSize) Flush();
  charge_.Set(message_.size());
}

void PipelineReplies::Flush() {
  count_ = 0;
  if (!message_.empty()) send_(std::exchange(message_, {}));
  charge_.Set(0);
}

}  // namespace inkwell::server

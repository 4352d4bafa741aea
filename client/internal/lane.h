#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <memory>
#include <vector>

#include "client/internal/call.h"
#include "client/internal/connection.h"
#include "client/internal/links.h"

namespace inkwell::client_internal {

// Carries calls over one RPC after another until each has an outcome: many calls over Pipeline, or
// one over its own method. It never blocks, and is not thread-safe.
class Lane final : private Link::Owner {
 public:
  enum class Kind { kPipeline, kUnary };

  // A call that has its outcome is appended to `finished` and forgotten.
  Lane(Kind kind, Connection& connection, Links& links, std::vector<Call*>& finished)
      : kind_(kind), connection_(connection), links_(links), finished_(finished) {}

  void Add(Call& call);
  // Drops a call that has not been sent, or asks the daemon to stop it. It may be another lane's.
  void Cancel(Call& call);

  // For a unary lane, before its first Advance.
  void NoteConnectionJustAnswered() { just_answered_ = true; }

  // Opens a stream or starts a write, if there is a call to send and that is possible now.
  void Advance(Clock::time_point now);

  // Takes an event of a link, and returns the lane that it was for.
  static Lane& OnEvent(QueueEvent event);

  // Fails the calls that are past their deadline.
  void Expire(Clock::time_point now);

  // Fails every call, and cancels the stream.
  void Abandon(const absl::Status& cause);

  // Whether it has no call and expects no event, and so may be destroyed.
  bool idle() const { return !link_ && unsent_.empty(); }

 private:
  void Open(Clock::time_point now);
  void Write(Clock::time_point now);

  void OnMessage(const std::shared_ptr<const void>& keeper, std::string_view bytes) override;
  void Deliver(Call& call, const std::shared_ptr<const void>& keeper, std::string_view response);
  void Fail(Call& call, const absl::Status& cause);
  void FailUnsent(const absl::Status& cause);
  std::vector<Call*> TakeSent();

  // Decides what becomes of each call, once an attempt has ended.
  void Settle(const grpc::Status& status, bool unreachable);

  const Kind kind_;
  bool just_answered_ = false;
  Connection& connection_;
  Links& links_;
  std::vector<Call*>& finished_;

  std::unique_ptr<Link> link_;
  std::deque<Call*> unsent_;
  absl::flat_hash_map<uint64_t, Call*> sent_;
  std::vector<uint64_t> unsent_cancels_;
  uint64_t last_id_ = 0;
  Deadline next_expiry_ = Deadline::max();  // No call expires before this.

  Backoff backoff_;
  Clock::time_point next_attempt_;
  absl::Status last_failure_;  // Of the streams since the last one that started.
};

}  // namespace inkwell::client_internal

#pragma once

#include <absl/container/flat_hash_map.h>
#include <grpcpp/completion_queue.h>
#include <grpcpp/generic/generic_stub.h>

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "client/internal/call.h"
#include "client/internal/connection.h"

namespace inkwell::client_internal {

// Carries calls over one RPC after another until each has an outcome: many calls over Pipeline, or
// one over its own method. Unless the connection has just answered, the second also runs as a
// stream, which is the same on the wire and tells whether the request was ever sent. It never
// blocks, and is not thread-safe.
class Lane {
 public:
  enum class Kind { kPipeline, kUnary };

  // A call that has its outcome is appended to `finished` and forgotten.
  Lane(Kind kind, Connection& connection, grpc::CompletionQueue& queue,
       std::vector<Call*>& finished)
      : kind_(kind), connection_(connection), queue_(queue), finished_(finished) {}

  void Add(Call& call);
  // Drops a pipelined call that has not been sent, or asks the daemon to stop it.
  void Cancel(Call& call);

  // For a unary lane, before its first Advance.
  void NoteConnectionJustAnswered() { just_answered_ = true; }

  // Opens a stream or starts a write, if there is a call to send and that is possible now.
  void Advance(Clock::time_point now);

  // Takes an event of the completion queue, and returns the lane that it was for.
  static Lane& OnEvent(void* tag, bool ok);

  // Fails the calls that are past their deadline.
  void Expire(Clock::time_point now);

  // Fails every call, and cancels the stream.
  void Abandon(const absl::Status& cause);

  // Whether it has no call and expects no event, and so may be destroyed.
  bool idle() const { return !stream_ && unsent_.empty(); }

 private:
  struct Tag {
    Lane* lane;
    void (Lane::*handler)(bool ok);
  };

  struct ActiveStream {
    Attempt attempt;
    std::unique_ptr<grpc::GenericClientAsyncReaderWriter> rpc;
    grpc::ByteBuffer incoming;
    grpc::Status status;
    bool started = false;  // It reached a connection.
    bool writing = false;
    bool broken = false;  // It takes no more writes.
    bool ended = false;   // `status` is set.
  };

  void Open(Clock::time_point now);
  void SendInOneStep();
  void Write(Clock::time_point now);
  void Read();
  void AwaitStatus();

  void OnStarted(bool ok);
  void OnWritten(bool ok);
  void OnRead(bool ok);
  void OnEnded(bool ok);
  void OnAnswered(bool ok);

  void DeliverIncoming();
  void DeliverReplies(const std::shared_ptr<const ReceivedBytes>& message);
  void Deliver(Call& call, const std::shared_ptr<const ReceivedBytes>& message,
               std::string_view response);
  void Fail(Call& call, const absl::Status& cause);
  void FailUnsent(const absl::Status& cause);
  std::vector<Call*> TakeSent();

  // Decides what becomes of each call of a stream that has ended.
  void Settle();

  const Kind kind_;
  bool just_answered_ = false;
  Connection& connection_;
  grpc::CompletionQueue& queue_;
  std::vector<Call*>& finished_;

  Tag started_{this, &Lane::OnStarted};
  Tag written_{this, &Lane::OnWritten};
  Tag read_{this, &Lane::OnRead};
  Tag ended_{this, &Lane::OnEnded};
  Tag answered_{this, &Lane::OnAnswered};

  std::optional<ActiveStream> stream_;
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

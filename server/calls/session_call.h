#pragma once

#include <absl/synchronization/mutex.h>
#include <google/protobuf/arena.h>

#include <memory>
#include <string>
#include <vector>

#include "server/calls/call.h"
#include "storage/engine/session.h"

namespace inkwell::server {

// A stream that keeps a transaction open, and sends one message for each step of it. The last
// message leaves only after the commit.
class SessionCall : public Call, protected storage::Session::Owner {
 protected:
  using Call::Call;
  using Then = storage::Session::Then;

  // Parses `message`, and calls `then` unless the call is ending.
  template <typename Request>
  void Receive(Received message, absl::AnyInvocable<void(absl::StatusOr<const Request*>)> then) {
    auto* request = google::protobuf::Arena::Create<Request>(&arena_);
    Parse(std::move(message), *request,
          [request, then = std::move(then)](const absl::Status& parsed) mutable {
            parsed.ok() ? then(request) : then(parsed);
          });
  }
  // Frees what Receive gave.
  void DiscardRequest();

  // Queues the session, whose first step runs when its turn comes. `may_stall` is for a write that
  // will wait for its client.
  void Begin(storage::Engine::Side side, storage::Duration idle_timeout = {},
             bool may_stall = false);
  bool begun() const { return session_ != nullptr; }
  // Runs the next step.
  void Step();

  // From RunStep: the message of this step. Fails if there is no memory to hold it.
  absl::Status SetReply(std::string reply);
  // The reply of a step that continues has been queued.
  virtual void OnReplyQueued() {}

 private:
  void Parse(Received message, Message& request, absl::AnyInvocable<void(absl::Status)> then);
  void NoteStatements(const Message& request);
  storage::JobDescription Describe() const final;
  std::optional<Backlog> backlog() const final;
  void OnCancelled() final { Step(); }
  void OnShuttingDown() final;
  void StepDone() final;
  void SessionEnded(absl::Status status) final;

  Charge request_charge_{loop().limits()};
  google::protobuf::Arena arena_;
  std::unique_ptr<storage::Session> session_;
  Hold session_hold_;
  std::optional<std::string> reply_;  // For the session's thread.

  mutable absl::Mutex latest_mutex_;
  std::vector<storage::StatementText> latest_statements_ ABSL_GUARDED_BY(latest_mutex_);
};

}  // namespace inkwell::server

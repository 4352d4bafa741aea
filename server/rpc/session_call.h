#pragma once

#include <memory>
#include <string>

#include "server/rpc/stream_call.h"
#include "storage/engine/session.h"

namespace inkwell::server {

// A stream that keeps a transaction open, and sends one message for each step of it. The last
// message leaves only after the commit.
class SessionCall : public StreamCall, protected storage::Session::Owner {
 protected:
  using StreamCall::StreamCall;
  using Then = storage::Session::Then;

  // Queues the session, whose first step runs when its turn comes.
  void Begin(storage::Engine::Side side, size_t request_size, storage::Duration idle_timeout = {});
  bool begun() const { return begun_; }
  // Runs the next step.
  void Step();

  // From RunStep: the message of this step.
  void SetReply(std::string reply) { reply_ = std::move(reply); }
  // The reply of a step that continues has been queued.
  virtual void OnReplyQueued() {}

 private:
  void OnCancelled() final { Step(); }
  // The engine ends sessions itself.
  void OnShuttingDown() final {
    if (!begun_) StreamCall::OnShuttingDown();
  }
  void StepDone() final;
  void SessionEnded(absl::Status status) final;

  std::unique_ptr<storage::Session> session_;
  bool begun_ = false;
  std::optional<std::string> reply_;  // For the session's thread.
};

}  // namespace inkwell::server

#include "server/rpc/session_call.h"

namespace inkwell::server {

void SessionCall::Begin(storage::Engine::Side side, size_t request_size,
                        storage::Duration idle_timeout) {
  if (side == storage::Engine::Side::kWrite) {
    if (auto permitted = Permit(role(), Role::kWrite, "writing"); !permitted.ok())
      return Finish(permitted);
  }
  if (auto room = engine().CheckRoom(side, request_size); !room.ok()) return Finish(room);
  begun_ = true;
  Hold();
  session_ = engine().Begin(side, *this,
                            {CallerDeadline(), request_size, idle_timeout, role() == Role::kAdmin});
}

void SessionCall::Step() {
  if (session_) session_->Step();
}

void SessionCall::StepDone() {
  loop().Post([this, reply = *std::exchange(reply_, {})]() mutable {
    Write(std::move(reply));
    OnReplyQueued();
  });
}

void SessionCall::SessionEnded(absl::Status status) {
  loop().Post([this, status = std::move(status)] {
    if (status.ok() && reply_) Write(*std::move(reply_));
    Finish(status);
    session_.reset();
    Release();
  });
}

}  // namespace inkwell::server

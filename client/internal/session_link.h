#pragma once

#include <absl/status/statusor.h>

#include "client/internal/dispatcher.h"
#include "inkwell/v1/pipeline.pb.h"

namespace inkwell::client_internal {

inline constexpr Method kSqlMethod{"", v1::Call::kSqlFieldNumber};

// The state of one SQL session, and its requests. Destroying it lets go of what the daemon holds.
class SessionLink {
 public:
  SessionLink(Dispatcher& dispatcher, const SqlSessionOptions& options, v1::SqlState state = {});
  ~SessionLink();

  // Starts on new statements. Those of an earlier turn can no longer be resumed.
  uint64_t NewTurn();

  // Fills in the request's state, and takes over that of the response.
  absl::StatusOr<v1::SqlResponse> Send(uint64_t turn, v1::SqlRequest& request, CallOptions options);

  // What Send does before and after the call.
  void Complete(v1::SqlRequest& request) const;
  void Settle(const v1::SqlRequest& request, const absl::Status& status,
              const v1::SqlResponse& response);

  // Nobody will ask for the rest of this turn's results.
  void DropResults(uint64_t turn);

  // The daemon rolls it back.
  void LeaveTransaction();

  // From any thread.
  void Cancel() { dispatcher_.Cancel(canceller_); }

  const v1::SqlState& state() const { return state_; }

 private:
  void NoteUnanswered(const v1::SqlRequest& request, const absl::Status& failure);
  void LetGo();

  Dispatcher& dispatcher_;
  const uint32_t idle_timeout_ms_;
  v1::SqlState state_;
  uint64_t turn_ = 0;
  Dispatcher::Canceller canceller_;
};

}  // namespace inkwell::client_internal

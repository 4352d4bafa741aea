#pragma once

#include "inkwell/v1/database.pb.h"
#include "server/calls/session_call.h"
#include "storage/sql/transact.h"

namespace inkwell::server {

// DatabaseService.Transact. The next request is read only when the last response has left, so a
// client that stops reading is idle.
class TransactCall final : public SessionCall {
 public:
  explicit TransactCall(Arrival arrival) : SessionCall(std::move(arrival)) {}

 private:
  void OnMessage(Received message) override;
  void OnRequest(absl::StatusOr<const v1::TransactRequest*> parsed);
  void OnReplyQueued() override { DiscardRequest(); }
  void OnEndOfInput() override;
  void OnWritten(size_t /*bytes*/) override { Read(); }
  absl::StatusOr<Then> RunStep(storage::Connection& connection) override;
  void LeaveConnection() override { transaction_.LeaveConnection(); }

  // Makes the session roll back and end with `status`.
  void Abandon(absl::Status status);

  // Set on the loop before a step, and read in it.
  absl::StatusOr<const v1::TransactRequest*> request_;

  storage::InteractiveTransaction transaction_;
};

}  // namespace inkwell::server

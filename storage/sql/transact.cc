#include "storage/sql/transact.h"

#include <algorithm>

#include "storage/outbox/emit.h"
#include "storage/sql/execute.h"
#include "storage/sql/idempotency.h"

namespace inkwell::storage {

absl::Status InteractiveTransaction::Run(Connection& connection, const v1::TransactRequest& request,
                                         v1::TransactResponse& response) {
  ABSL_RETURN_IF_ERROR(Validate(request));
  if (!open_) {
    open_.emplace(connection);
    if (connection.read_only()) {  // The first read fixes the snapshot.
      ABSL_RETURN_IF_ERROR(connection.Run("PRAGMA schema_version").status());
    }
  }
  if (!request.idempotency_key().empty()) {
    ABSL_RETURN_IF_ERROR(ClaimTransactionKey(connection, request.idempotency_key()));
  }
  absl::Status status = Apply(connection, request, response);
  if (status.ok() && request.finish() == v1::TransactRequest::FINISH_COMMIT)
    return open_->keys.Finish();
  if (status.ok() || !request.recoverable()) return status;
  if (!connection.in_transaction()) {
    return WithContext(status, "SQLite rolled the whole transaction back");
  }
  ABSL_RETURN_IF_ERROR(connection.CheckSupervision());
  response.Clear();
  *response.mutable_error() = ToError(status);
  return absl::OkStatus();
}

absl::Status InteractiveTransaction::Validate(const v1::TransactRequest& request) const {
  if (open_ && (request.begin() != v1::TransactRequest::BEGIN_UNSPECIFIED ||
                !request.idempotency_key().empty() || request.idle_timeout_ms() != 0)) {
    return kInvalidRequest(
        "`begin`, `idempotency_key` and `idle_timeout_ms` belong in the first request only");
  }
  if (!v1::TransactRequest::Finish_IsValid(request.finish())) {
    return kInvalidRequest("`finish` has an unknown value");
  }
  if (request.recoverable() && request.finish() != v1::TransactRequest::FINISH_UNSPECIFIED) {
    return kInvalidRequest("a request with `finish` cannot be `recoverable`");
  }
  if (!request.idempotency_key().empty() && request.begin() != v1::TransactRequest::BEGIN_WRITE) {
    return kInvalidRequest("a read transaction stores nothing, so it takes no `idempotency_key`");
  }
  return absl::OkStatus();
}

absl::Status InteractiveTransaction::Apply(Connection& connection,
                                           const v1::TransactRequest& request,
                                           v1::TransactResponse& response) {
  // A release waits for the statements, to the same effect, so that their failure can undo it.
  std::optional<size_t> release_on_success;
  std::optional<size_t> release_on_failure;
  auto& [keys, savepoints] = *open_;
  if (request.has_savepoint()) {
    release_on_failure = savepoints.size();
    ABSL_RETURN_IF_ERROR(savepoints.Open(request.savepoint()));
  } else if (request.has_release()) {
    ABSL_ASSIGN_OR_RETURN(release_on_success, savepoints.DepthOf(request.release()));
  } else if (request.has_rollback_to()) {
    ABSL_ASSIGN_OR_RETURN(const size_t depth, savepoints.DepthOf(request.rollback_to()));
    ABSL_RETURN_IF_ERROR(savepoints.RollBackTo(depth));
  }

  const auto run = [&]() -> absl::Status {
    ABSL_RETURN_IF_ERROR(CheckEnvelopes(request.emit(), connection.settings()));
    ABSL_RETURN_IF_ERROR(RunStatements(connection, keys, request.statements(),
                                       connection.settings().max_response_size,
                                       *response.mutable_results()));
    return Emit(connection, request.emit());
  };
  const ForeignKeyGuard::Mark keys_before = keys.mark();
  absl::Status status = request.recoverable() ? Atomically(connection, run) : run();
  if (!status.ok()) keys.RollBackTo(keys_before);
  const std::optional<size_t> release = status.ok() ? release_on_success : release_on_failure;
  if (release && connection.in_transaction()) {
    ABSL_RETURN_IF_ERROR(savepoints.ReleaseFrom(*release));
  }
  return status;
}

}  // namespace inkwell::storage

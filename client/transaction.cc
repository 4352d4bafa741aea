#include "client/transaction.h"

#include <utility>

#include "base/error.h"
#include "client/internal/only_result.h"
#include "client/internal/transaction_stream.h"

namespace inkwell {
namespace {

v1::TransactRequest RequestToRun(std::vector<v1::Statement> statements) {
  v1::TransactRequest request;
  for (v1::Statement& statement : statements) *request.add_statements() = std::move(statement);
  return request;
}

}  // namespace

Transaction::Transaction(std::unique_ptr<client_internal::TransactionStream> stream)
    : stream_(std::move(stream)) {}
Transaction::Transaction(Transaction&&) noexcept = default;
Transaction& Transaction::operator=(Transaction&&) noexcept = default;
Transaction::~Transaction() = default;

absl::Status Transaction::Begin() {
  return is_open() && stream_->has_begun() ? absl::OkStatus() : Send({}).status();
}

absl::StatusOr<v1::StatementResult> Transaction::Execute(v1::Statement statement) {
  v1::TransactRequest request;
  *request.add_statements() = std::move(statement);
  return client_internal::OnlyResult(Send(std::move(request)));
}

absl::StatusOr<v1::TransactResponse> Transaction::Execute(std::vector<v1::Statement> statements) {
  return Send(RequestToRun(std::move(statements)));
}

absl::StatusOr<v1::StatementResult> Transaction::TryExecute(v1::Statement statement) {
  v1::TransactRequest request;
  *request.add_statements() = std::move(statement);
  request.set_recoverable(true);
  absl::StatusOr<v1::TransactResponse> response = Send(std::move(request));
  if (response.ok() && response->has_error()) return ToStatus(response->error());
  return client_internal::OnlyResult(std::move(response));
}

absl::Status Transaction::Emit(std::vector<v1::Envelope> envelopes) {
  v1::TransactRequest request;
  for (v1::Envelope& envelope : envelopes) *request.add_emit() = std::move(envelope);
  return Send(std::move(request)).status();
}

absl::Status Transaction::Savepoint(std::string_view name) {
  v1::TransactRequest request;
  request.set_savepoint(name);
  return Send(std::move(request)).status();
}

absl::Status Transaction::Release(std::string_view name) {
  v1::TransactRequest request;
  request.set_release(name);
  return Send(std::move(request)).status();
}

absl::Status Transaction::RollbackTo(std::string_view name) {
  v1::TransactRequest request;
  request.set_rollback_to(name);
  return Send(std::move(request)).status();
}

absl::Status Transaction::Commit() { return Commit({}).status(); }

absl::StatusOr<v1::TransactResponse> Transaction::Commit(
    std::vector<v1::Statement> last_statements) {
  v1::TransactRequest request = RequestToRun(std::move(last_statements));
  request.set_finish(v1::TransactRequest::FINISH_COMMIT);
  return Send(std::move(request));
}

void Transaction::Rollback() {
  if (!is_open()) return;
  if (!stream_->has_begun()) return stream_->End(client_internal::TransactionEnded()).IgnoreError();
  v1::TransactRequest request;
  request.set_finish(v1::TransactRequest::FINISH_ROLLBACK);
  Send(std::move(request)).IgnoreError();  // A failure rolls back too.
}

absl::StatusOr<v1::TransactResponse> Transaction::Send(v1::TransactRequest request) {
  if (!stream_) return client_internal::TransactionEnded();
  return stream_->Send(std::move(request));
}

void Transaction::Cancel() { stream_->Cancel(); }

bool Transaction::is_open() const { return stream_ && stream_->is_open(); }

}  // namespace inkwell

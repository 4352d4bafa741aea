#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <memory>
#include <string_view>
#include <vector>

#include "inkwell/v1/database.pb.h"

namespace inkwell {
namespace client_internal {
class TransactionStream;
}

// An interactive transaction, which rolls back unless it is committed. It begins with its first
// request. Any failure, except in TryExecute(), rolls it back, and later calls return that failure.
// Not thread-safe.
class [[nodiscard]] Transaction {
 public:
  Transaction(Transaction&&) noexcept;
  Transaction& operator=(Transaction&&) noexcept;
  ~Transaction();

  // Takes the writer or the snapshot now, rather than with the first statement.
  absl::Status Begin();

  absl::StatusOr<v1::StatementResult> Execute(v1::Statement statement);
  absl::StatusOr<v1::TransactResponse> Execute(std::vector<v1::Statement> statements);

  // A statement that fails is undone alone. is_open() tells whether the transaction survived.
  absl::StatusOr<v1::StatementResult> TryExecute(v1::Statement statement);

  // Adds one entry to the outbox, if the transaction commits.
  absl::Status Emit(std::vector<v1::Envelope> envelopes);

  absl::Status Savepoint(std::string_view name);
  absl::Status Release(std::string_view name);
  absl::Status RollbackTo(std::string_view name);

  // kOutcomeUnknown if the reply is lost. The second form runs statements in the same round trip.
  absl::Status Commit();
  absl::StatusOr<v1::TransactResponse> Commit(std::vector<v1::Statement> last_statements);

  // Waits until the daemon has rolled back, which the destructor does not. Harmless after the end.
  void Rollback();

  // Rolls back, and stops a running statement. This alone may be called from any thread.
  void Cancel();

  // Any request; `begin` and its options are filled in. A recoverable failure is in the response.
  absl::StatusOr<v1::TransactResponse> Send(v1::TransactRequest request);

  // False once it has committed, rolled back or failed.
  bool is_open() const;

 private:
  friend class Client;
  explicit Transaction(std::unique_ptr<client_internal::TransactionStream> stream);

  std::unique_ptr<client_internal::TransactionStream> stream_;
};

}  // namespace inkwell

#pragma once

#include <absl/status/statusor.h>

#include <atomic>
#include <memory>

#include "client/internal/opener.h"
#include "inkwell/v1/database.grpc.pb.h"

namespace inkwell::client_internal {

// The Transact RPC behind a Transaction. Destroying it cancels the RPC, which rolls back.
class TransactionStream {
 public:
  TransactionStream(std::shared_ptr<Connection> connection, v1::TransactRequest::Begin begin,
                    const TransactionOptions& options);
  ~TransactionStream();

  absl::StatusOr<v1::TransactResponse> Send(v1::TransactRequest request);

  // From any thread.
  void Cancel();

  bool has_begun() const { return rpc_ != nullptr; }
  bool is_open() const { return ended_.ok(); }

  // Cancels the RPC, if there is one. Later requests fail with `why`.
  absl::Status End(absl::Status why);

 private:
  absl::StatusOr<v1::TransactResponse> SendFirst(v1::TransactRequest& request);
  absl::StatusOr<v1::TransactResponse> SendNext(const v1::TransactRequest& request);
  bool Exchange(const v1::TransactRequest& request, v1::TransactResponse& response);
  bool CommitsWrites(const v1::TransactRequest& request) const;
  bool AwaitOperation();  // Whether it succeeded.
  grpc::Status Finish();

  Opener opener_;
  v1::TransactRequest opening_;  // The fields that the first request gains.
  absl::Mutex mutex_;            // For Cancel, against the replacing of attempt_.
  std::atomic<bool> cancelled_ = false;
  grpc::CompletionQueue queue_;
  Attempt attempt_;
  std::unique_ptr<grpc::ClientAsyncReaderWriter<v1::TransactRequest, v1::TransactResponse>> rpc_;
  absl::Status ended_;
};

// What a request gets after a commit or a rollback.
absl::Status TransactionEnded();

}  // namespace inkwell::client_internal

#include "client/internal/transaction_stream.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/error.h"
#include "base/queue_events.h"

namespace inkwell::client_internal {
namespace {

constexpr ErrorKind kTransactionEnded{absl::StatusCode::kFailedPrecondition, "TRANSACTION_ENDED"};

bool Finishes(const v1::TransactRequest& request) {
  return request.finish() != v1::TransactRequest::FINISH_UNSPECIFIED;
}

}  // namespace

absl::Status TransactionEnded() {
  return kTransactionEnded("the transaction has already committed or rolled back");
}

TransactionStream::TransactionStream(std::shared_ptr<Connection> connection,
                                     v1::TransactRequest::Begin begin,
                                     const TransactionOptions& options)
    : opener_(std::move(connection), options.timeout) {
  opening_.set_begin(begin);
  opening_.set_idempotency_key(options.idempotency_key);
  if (options.idle_timeout) opening_.set_idle_timeout_ms(IdleTimeoutMs(*options.idle_timeout));
}

TransactionStream::~TransactionStream() {
  if (has_begun()) End(TransactionEnded()).IgnoreError();
}

absl::StatusOr<v1::TransactResponse> TransactionStream::Send(v1::TransactRequest request) {
  ABSL_RETURN_IF_ERROR(ended_);
  if (absl::Status refused = CheckRequestSize(request.ByteSizeLong()); !refused.ok()) {
    if (!request.recoverable()) return End(std::move(refused));
    v1::TransactResponse response;
    *response.mutable_error() = ToError(refused);
    return response;
  }
  // The first request is repeated while the daemon is away, so it must not be a commit.
  if (!has_begun() && CommitsWrites(request)) {
    ABSL_RETURN_IF_ERROR(Send({}).status());
  }

  absl::StatusOr<v1::TransactResponse> response =
      has_begun() ? SendNext(request) : SendFirst(request);
  if (!response.ok()) return End(response.status());
  if (Finishes(request)) {
    (void)Finish();  // The response has already said how it ended.
    ended_ = TransactionEnded();
  }
  return response;
}

void TransactionStream::Cancel() {
  const absl::MutexLock lock(mutex_);
  cancelled_ = true;
  if (attempt_.context) attempt_.context->TryCancel();
}

absl::Status TransactionStream::End(absl::Status why) {
  if (rpc_) {
    attempt_.context->TryCancel();
    (void)Finish();
  }
  return ended_ = std::move(why);
}

absl::StatusOr<v1::TransactResponse> TransactionStream::SendFirst(v1::TransactRequest& request) {
  request.MergeFrom(opening_);
  while (true) {
    {
      const absl::MutexLock lock(mutex_);
      if (cancelled_) return CancelledByCaller();
      attempt_ = opener_.NewAttempt();
    }
    attempt_.context->set_initial_metadata_corked(true);  // It leaves with the request.
    rpc_ = v1::DatabaseService::Stub(attempt_.channel)
               .AsyncTransact(attempt_.context.get(), &queue_, nullptr);
    if (v1::TransactResponse response; Exchange(request, response)) return response;
    const grpc::Status status = Finish();
    if (cancelled_) return CancelledByCaller();
    ABSL_RETURN_IF_ERROR(opener_.AwaitRetry(status));
  }
}

absl::StatusOr<v1::TransactResponse> TransactionStream::SendNext(
    const v1::TransactRequest& request) {
  if (v1::TransactResponse response; Exchange(request, response)) return response;
  const grpc::Status status = Finish();
  const absl::Status failure =
      cancelled_ ? CancelledByCaller() : opener_.connection().Failure(status);
  return CommitsWrites(request) && MayHaveRun(EndingOf(status)) ? OutcomeUnknown(failure) : failure;
}

bool TransactionStream::Exchange(const v1::TransactRequest& request,
                                 v1::TransactResponse& response) {
  grpc::WriteOptions options;
  if (Finishes(request)) options.set_last_message();
  // A failed write does not prove that nothing arrived. The read tells.
  rpc_->Write(request, options, this);
  (void)AwaitOperation();
  rpc_->Read(&response, this);
  return AwaitOperation();
}

bool TransactionStream::AwaitOperation() {
  const std::optional<QueueEvent> event =
      AwaitEvent(queue_, opener_.connection().options().busy_poll);
  return event && event->ok;
}

bool TransactionStream::CommitsWrites(const v1::TransactRequest& request) const {
  return request.finish() == v1::TransactRequest::FINISH_COMMIT &&
         opening_.begin() == v1::TransactRequest::BEGIN_WRITE;
}

grpc::Status TransactionStream::Finish() {
  grpc::Status status;
  rpc_->Finish(&status, this);
  (void)AwaitOperation();
  rpc_.reset();
  return status;
}

}  // namespace inkwell::client_internal

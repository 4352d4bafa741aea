#pragma once

#include <absl/synchronization/mutex.h>
#include <grpcpp/support/sync_stream.h>

#include <memory>
#include <optional>
#include <utility>

#include "client/internal/opener.h"
#include "client/stream.h"
#include "proto/support/error.h"

namespace inkwell::client_internal {

// A method of a generated stub.
template <typename Stub, typename Request, typename Response>
using StreamingMethod =
    std::unique_ptr<grpc::ClientReader<Response>> (Stub::*)(grpc::ClientContext*, const Request&);

// Any server-streaming RPC. The first Read opens it, so that Cancel can end a wait for the
// connection. It is opened again only before its first message.
template <typename Stub, typename Request, typename Response>
class ServerStream final : public Stream<Response> {
 public:
  ServerStream(Opener opener, StreamingMethod<Stub, Request, Response> method, Request request)
      : opener_(std::move(opener)),
        method_(method),
        request_(std::move(request)),
        status_(CheckRequestSize(request_.ByteSizeLong())) {}

  ~ServerStream() override {
    if (!reader_) return;
    Cancel();
    (void)reader_->Finish();
  }

  bool Read(Response& message) override {
    if (!std::exchange(opened_, true) && status_.ok()) Open();
    while (reader_) {
      if (!cancelled() && reader_->Read(&message)) return answered_ = true;
      const grpc::Status ended = std::exchange(reader_, nullptr)->Finish();
      if (cancelled()) {
        status_ = kCancelled("the caller cancelled the stream");
      } else if (ended.ok()) {
        break;
      } else if (answered_ || EffectOf(request_) == Effect::kWrite) {
        status_ = opener_.connection().Failure(ended);
      } else if (status_ = opener_.AwaitRetry(ended); status_.ok()) {
        Open();
      }
    }
    return false;
  }

  const absl::Status& status() const override { return status_; }

  void Cancel() override {
    const absl::MutexLock lock(mutex_);
    cancelled_ = true;
    if (context_) context_->TryCancel();
  }

 private:
  void Open() {
    Attempt attempt = opener_.NewAttempt();
    grpc::ClientContext* context = attempt.context.get();
    {
      const absl::MutexLock lock(mutex_);
      context_ = std::move(attempt.context);
      if (cancelled_) context_->TryCancel();
    }
    Stub stub(attempt.channel);
    reader_ = (stub.*method_)(context, request_);
  }

  bool cancelled() {
    const absl::MutexLock lock(mutex_);
    return cancelled_;
  }

  Opener opener_;
  const StreamingMethod<Stub, Request, Response> method_;
  const Request request_;
  absl::Status status_;
  bool opened_ = false;
  bool answered_ = false;

  absl::Mutex mutex_;
  bool cancelled_ ABSL_GUARDED_BY(mutex_) = false;
  std::unique_ptr<grpc::ClientContext> context_ ABSL_GUARDED_BY(mutex_);
  std::unique_ptr<grpc::ClientReader<Response>> reader_;  // Null once it has ended.
};

template <typename Stub, typename Request, typename Response>
std::unique_ptr<Stream<Response>> OpenStream(std::shared_ptr<Connection> connection,
                                             StreamingMethod<Stub, Request, Response> method,
                                             Request request, CallOptions options) {
  return std::make_unique<ServerStream<Stub, Request, Response>>(
      Opener(std::move(connection), options.timeout), method, std::move(request));
}

}  // namespace inkwell::client_internal

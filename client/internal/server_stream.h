#pragma once

#include <absl/synchronization/mutex.h>
#include <grpcpp/generic/generic_stub.h>

#include <memory>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/queue_events.h"
#include "client/internal/opener.h"
#include "client/stream.h"

namespace inkwell::client_internal {

// Any server-streaming RPC. The first Read opens it, so that Cancel can end a wait for the
// connection. It is opened again only before its first message. A grpc::ByteBuffer as `Response`
// leaves the messages unparsed.
template <typename Request, typename Response>
class ServerStream final : public Stream<Response> {
 public:
  ServerStream(Opener opener, const char* path, Request request)
      : opener_(std::move(opener)),
        path_(path),
        request_(std::move(request)),
        status_(CheckRequestSize(request_.ByteSizeLong())) {}

  ~ServerStream() override {
    if (!rpc_) return;
    Cancel();
    (void)Finish();
  }

  bool Read(Response& message) override {
    if (!std::exchange(opened_, true) && status_.ok()) Open();
    while (rpc_) {
      if (!cancelled() && Receive(message)) return answered_ = true;
      const grpc::Status ended = Finish();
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
    context->set_initial_metadata_corked(true);  // It leaves with the request, and has no event.
    rpc_ = grpc::TemplatedGenericStub<Request, Response>(attempt.channel)
               .PrepareCall(context, path_, &queue_);
    rpc_->StartCall(nullptr);
    rpc_->WriteLast(request_, {}, this);
    (void)AwaitEvent(queue_);  // If the write failed, so does the read.
  }

  bool Receive(Response& message) {
    rpc_->Read(&message, this);
    const std::optional<QueueEvent> event = AwaitEvent(queue_);
    return event && event->ok;
  }

  grpc::Status Finish() {
    grpc::Status status;
    rpc_->Finish(&status, this);
    (void)AwaitEvent(queue_);
    rpc_.reset();
    return status;
  }

  bool cancelled() {
    const absl::MutexLock lock(mutex_);
    return cancelled_;
  }

  Opener opener_;
  const char* const path_;
  const Request request_;
  absl::Status status_;
  bool opened_ = false;
  bool answered_ = false;
  grpc::CompletionQueue queue_;

  absl::Mutex mutex_;
  bool cancelled_ ABSL_GUARDED_BY(mutex_) = false;
  std::unique_ptr<grpc::ClientContext> context_ ABSL_GUARDED_BY(mutex_);
  // Null once it has ended.
  std::unique_ptr<grpc::ClientAsyncReaderWriter<Request, Response>> rpc_;
};

template <typename Response, typename Request>
std::unique_ptr<Stream<Response>> OpenStream(std::shared_ptr<Connection> connection,
                                             const char* path, Request request,
                                             CallOptions options) {
  return std::make_unique<ServerStream<Request, Response>>(
      Opener(std::move(connection), options.timeout), path, std::move(request));
}

}  // namespace inkwell::client_internal

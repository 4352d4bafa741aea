// The part of Client that calls OutboxService.
#include "client/client.h"
#include "client/internal/dispatcher.h"
#include "client/internal/resuming_subscription.h"
#include "inkwell/v1/pipeline.pb.h"

namespace inkwell {
namespace {

using client_internal::Method;

constexpr Method kReadOutbox{"/inkwell.v1.OutboxService/ReadOutbox"};
constexpr Method kAcknowledge{"/inkwell.v1.OutboxService/Acknowledge",
                              v1::Call::kAcknowledgeFieldNumber};
constexpr Method kListConsumers{"/inkwell.v1.OutboxService/ListConsumers"};
constexpr Method kDeleteConsumer{"/inkwell.v1.OutboxService/DeleteConsumer"};
constexpr Method kPruneOutbox{"/inkwell.v1.OutboxService/PruneOutbox"};
constexpr Method kReadDotnetOutbox{"/inkwell.v1.OutboxService/ReadDotnetOutbox"};

}  // namespace

absl::StatusOr<v1::ReadOutboxResponse> Client::ReadOutbox(const v1::ReadOutboxRequest& request,
                                                          CallOptions options) {
  return dispatcher_->Await<v1::ReadOutboxResponse>(kReadOutbox, request, options);
}

Subscription Client::Subscribe(v1::SubscribeRequest request, CallOptions options) {
  return std::make_unique<client_internal::ResumingSubscription>(connection_, std::move(request),
                                                                 options);
}

absl::Status Client::Acknowledge(const v1::AcknowledgeRequest& request, CallOptions options) {
  return dispatcher_->Await<v1::AcknowledgeResponse>(kAcknowledge, request, options).status();
}

void Client::Acknowledge(const v1::AcknowledgeRequest& request,
                         Callback<v1::AcknowledgeResponse> done, CallOptions options) {
  dispatcher_->Start<v1::AcknowledgeResponse>(kAcknowledge, request, std::move(done), options);
}

absl::StatusOr<v1::ListConsumersResponse> Client::ListConsumers(CallOptions options) {
  return dispatcher_->Await<v1::ListConsumersResponse>(kListConsumers, v1::ListConsumersRequest(),
                                                       options);
}

absl::Status Client::DeleteConsumer(std::string_view name, CallOptions options) {
  v1::DeleteConsumerRequest request;
  request.set_consumer(name);
  return dispatcher_->Await<v1::DeleteConsumerResponse>(kDeleteConsumer, request, options).status();
}

absl::StatusOr<v1::PruneOutboxResponse> Client::PruneOutbox(const v1::PruneOutboxRequest& request,
                                                            CallOptions options) {
  for (v1::PruneOutboxRequest next = request;;) {
    auto step = dispatcher_->Await<v1::PruneOutboxResponse>(kPruneOutbox, next, options);
    if (!step.ok() || !step->more()) return step;
    next.set_resume_at(step->resume_at());
  }
}

absl::StatusOr<v1::ReadDotnetOutboxResponse> Client::ReadDotnetOutbox(
    const v1::ReadDotnetOutboxRequest& request, CallOptions options) {
  return dispatcher_->Await<v1::ReadDotnetOutboxResponse>(kReadDotnetOutbox, request, options);
}

}  // namespace inkwell

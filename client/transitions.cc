// The part of Client that calls TransitionService.
#include "client/client.h"
#include "client/internal/dispatcher.h"
#include "inkwell/v1/pipeline.pb.h"

namespace inkwell {
namespace {

constexpr client_internal::Method kCommitTransition{
    "/inkwell.v1.TransitionService/CommitTransition", v1::Call::kCommitTransitionFieldNumber};
constexpr client_internal::Method kFindTransition{"/inkwell.v1.TransitionService/FindTransition",
                                                  v1::Call::kFindTransitionFieldNumber};
constexpr client_internal::Method kFindCreation{"/inkwell.v1.TransitionService/FindCreation",
                                                v1::Call::kFindCreationFieldNumber};

template <typename Lookup>
Lookup LookupOf(std::string_view entity_name, v1::TransitionOperation operation) {
  Lookup request;
  request.set_entity_name(entity_name);
  *request.mutable_operation() = std::move(operation);
  return request;
}

}  // namespace

absl::StatusOr<v1::CommitTransitionResponse> Client::CommitTransition(
    const v1::CommitTransitionRequest& request, CallOptions options) {
  return dispatcher_->Await<v1::CommitTransitionResponse>(kCommitTransition, request, options);
}

void Client::CommitTransition(const v1::CommitTransitionRequest& request,
                              Callback<v1::CommitTransitionResponse> done, CallOptions options) {
  dispatcher_->Start<v1::CommitTransitionResponse>(kCommitTransition, request, std::move(done),
                                                   options);
}

absl::StatusOr<v1::FindTransitionResponse> Client::FindTransition(std::string_view entity_name,
                                                                  v1::TransitionOperation operation,
                                                                  CallOptions options) {
  return dispatcher_->Await<v1::FindTransitionResponse>(
      kFindTransition, LookupOf<v1::FindTransitionRequest>(entity_name, std::move(operation)),
      options);
}

absl::StatusOr<v1::FindCreationResponse> Client::FindCreation(std::string_view entity_name,
                                                              v1::TransitionOperation operation,
                                                              CallOptions options) {
  return dispatcher_->Await<v1::FindCreationResponse>(
      kFindCreation, LookupOf<v1::FindCreationRequest>(entity_name, std::move(operation)), options);
}

}  // namespace inkwell

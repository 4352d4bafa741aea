// The part of Client that calls EntityService.
#include "client/client.h"
#include "client/internal/dispatcher.h"
#include "inkwell/v1/pipeline.pb.h"

namespace inkwell {
namespace {

constexpr client_internal::Method kRegisterEntity{"/inkwell.v1.EntityService/RegisterEntity"};
constexpr client_internal::Method kListEntityTypes{"/inkwell.v1.EntityService/ListEntityTypes"};
constexpr client_internal::Method kUpsertEntities{"/inkwell.v1.EntityService/UpsertEntities",
                                                  v1::Call::kUpsertEntitiesFieldNumber};
constexpr client_internal::Method kGetEntity{"/inkwell.v1.EntityService/GetEntity",
                                             v1::Call::kGetEntityFieldNumber};
constexpr client_internal::Method kDeleteEntity{"/inkwell.v1.EntityService/DeleteEntity",
                                                v1::Call::kDeleteEntityFieldNumber};
constexpr client_internal::Method kListEntities{"/inkwell.v1.EntityService/ListEntities",
                                                v1::Call::kListEntitiesFieldNumber};

}  // namespace

absl::StatusOr<v1::RegisterEntityResponse> Client::RegisterEntity(
    const v1::RegisterEntityRequest& request, CallOptions options) {
  return dispatcher_->Await<v1::RegisterEntityResponse>(kRegisterEntity, request, options);
}

absl::StatusOr<v1::ListEntityTypesResponse> Client::ListEntityTypes(CallOptions options) {
  return dispatcher_->Await<v1::ListEntityTypesResponse>(kListEntityTypes,
                                                         v1::ListEntityTypesRequest(), options);
}

absl::StatusOr<v1::UpsertEntitiesResponse> Client::UpsertEntities(
    const v1::UpsertEntitiesRequest& request, CallOptions options) {
  return dispatcher_->Await<v1::UpsertEntitiesResponse>(kUpsertEntities, request, options);
}

void Client::UpsertEntities(const v1::UpsertEntitiesRequest& request,
                            Callback<v1::UpsertEntitiesResponse> done, CallOptions options) {
  dispatcher_->Start<v1::UpsertEntitiesResponse>(kUpsertEntities, request, std::move(done),
                                                 options);
}

absl::StatusOr<v1::Entity> Client::UpsertEntity(std::string_view entity_name, v1::EntityWrite write,
                                                CallOptions options) {
  v1::UpsertEntitiesRequest request;
  request.set_entity_name(entity_name);
  *request.add_writes() = std::move(write);
  ABSL_ASSIGN_OR_RETURN(v1::UpsertEntitiesResponse response, UpsertEntities(request, options));
  if (response.entities_size() != 1) {
    return absl::InternalError("the daemon did not send one entity for one write");
  }
  return std::move(*response.mutable_entities(0));
}

absl::StatusOr<std::optional<v1::Entity>> Client::GetEntity(const v1::GetEntityRequest& request,
                                                            CallOptions options) {
  ABSL_ASSIGN_OR_RETURN(auto response,
                        dispatcher_->Await<v1::GetEntityResponse>(kGetEntity, request, options));
  if (!response.has_entity()) return std::nullopt;
  return std::move(*response.mutable_entity());
}

absl::StatusOr<v1::DeleteEntityResponse> Client::DeleteEntity(
    const v1::DeleteEntityRequest& request, CallOptions options) {
  return dispatcher_->Await<v1::DeleteEntityResponse>(kDeleteEntity, request, options);
}

absl::StatusOr<v1::ListEntitiesResponse> Client::ListEntities(
    const v1::ListEntitiesRequest& request, CallOptions options) {
  return dispatcher_->Await<v1::ListEntitiesResponse>(kListEntities, request, options);
}

}  // namespace inkwell

#include "storage/entities/statement.h"

#include "storage/entities/batch.h"
#include "storage/entities/read.h"

namespace inkwell::storage {
namespace {

// On the arena of `result`, so that entities move to it without a copy.
template <typename Response>
auto ResponseBeside(const v1::StatementResult& result) {
  const auto release = [](Response* response) {
    if (response->GetArena() == nullptr) delete response;
  };
  return std::unique_ptr<Response, decltype(release)>(
      google::protobuf::Arena::Create<Response>(result.GetArena()), release);
}

absl::Status UpsertAsStatement(Connection& connection, const v1::UpsertEntitiesRequest& request,
                               v1::StatementResult& result) {
  EntityBatch batch(request, connection.settings());
  if (!batch.atomic()) {
    return kInvalidRequest(
        "a statement is part of a transaction, so it cannot have ATOMICITY_NONE");
  }
  const auto response = ResponseBeside<v1::UpsertEntitiesResponse>(result);
  absl::Status never_stopped;
  ABSL_RETURN_IF_ERROR(
      batch.Apply(connection, connection.settings().max_response_size, *response, never_stopped));
  result.mutable_entities()->Swap(response->mutable_entities());
  result.set_rows_changed(batch.rows_changed());
  return absl::OkStatus();
}

}  // namespace

absl::Status RunEntityStatement(Connection& connection, const v1::Statement& statement,
                                size_t bytes_left, v1::StatementResult& result) {
  if (!statement.bindings().empty() || !statement.args().empty() || !statement.batch().empty() ||
      statement.has_packed_batch() || statement.is_batch() || !statement.columns().empty()) {
    return kInvalidRequest("an entity operation takes no `bindings`, `args`, `batch` or `columns`");
  }
  if (statement.has_upsert_entities()) {
    return UpsertAsStatement(connection, statement.upsert_entities(), result);
  }
  if (statement.has_delete_entity()) {
    v1::DeleteEntityResponse response;
    ABSL_RETURN_IF_ERROR(DeleteEntity(connection, statement.delete_entity(), response));
    result.set_rows_changed(response.deleted() ? 1 : 0);
  } else if (statement.has_get_entity()) {
    const auto response = ResponseBeside<v1::GetEntityResponse>(result);
    ABSL_RETURN_IF_ERROR(GetEntity(connection, statement.get_entity(), *response));
    if (response->has_entity()) result.add_entities()->Swap(response->mutable_entity());
  } else {
    const auto response = ResponseBeside<v1::ListEntitiesResponse>(result);
    ABSL_RETURN_IF_ERROR(
        ListEntities(connection, statement.list_entities(), bytes_left, *response));
    result.mutable_entities()->Swap(response->mutable_entities());
    result.set_next_after_id(response->next_after_id());
  }
  return absl::OkStatus();
}

}  // namespace inkwell::storage

#include "storage/entities/read.h"

#include <vector>

#include "storage/entities/failures.h"
#include "storage/entities/registry.h"
#include "storage/entities/table.h"

namespace inkwell::storage {
namespace {

constexpr uint32_t kDefaultPageSize = 100;
constexpr uint32_t kMaxPageSize = 1000;

// By field; empty for all.
using Selection = std::vector<bool>;

absl::StatusOr<Selection> Select(const Mapping& mapping,
                                 const google::protobuf::RepeatedPtrField<std::string>& names) {
  Selection selection(names.empty() ? 0 : mapping.fields().size());
  for (const std::string& name : names) {
    const std::optional<size_t> index = mapping.IndexOf(name);
    if (!index) return NoSuchField(mapping, name);
    selection[*index] = true;
  }
  return selection;
}

// Checks the whole row, whatever is selected.
absl::Status DecodeEntity(const Mapping& mapping, const Statement& row, const Selection& selection,
                          v1::Entity& entity) {
  const int count = static_cast<int>(mapping.fields().size());
  ABSL_RETURN_IF_ERROR(
      CheckShape(mapping, row.bytes(count + kGraphColumn), row.bytes(count + kShapeColumn)));
  v1::Value unselected;
  for (int i = 0; i < count; ++i) {
    const Codec& codec = mapping.fields()[i].codec;
    v1::Value& value =
        selection.empty() || selection[i] ? (*entity.mutable_fields())[codec.name()] : unselected;
    ABSL_RETURN_IF_ERROR(AboutField(codec.name(), codec.Decode(row.cell(i), value)));
  }
  if (IsBlank(row.bytes(static_cast<int>(mapping.partition_index())))) {
    return kBrokenContract("its partition is blank");
  }
  const std::string_view token = row.bytes(count + kTokenColumn);
  if (!IsUtf8(token) || IsBlank(token)) return kBrokenContract("its token is blank or not UTF-8");
  entity.set_token(token);
  entity.set_version(row.integer(count + kVersionColumn));
  return absl::OkStatus();
}

absl::Status ReadOnlyRow(const Mapping& mapping, const v1::GetEntityRequest& request,
                         const Selection& selection, Statement& rows, v1::Entity& entity) {
  ABSL_RETURN_IF_ERROR(DecodeEntity(mapping, rows, selection, entity));
  ABSL_ASSIGN_OR_RETURN(const bool another, rows.Step());
  if (another) return kAmbiguousEntity("several partitions have this id; give `partition`");
  if (request.has_expected_version() && request.expected_version() != entity.version()) {
    return kConcurrencyConflict("its version is ", entity.version(), ", not the expected ",
                                request.expected_version());
  }
  if (request.has_expected_token() && request.expected_token() != entity.token()) {
    return StaleToken();
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status GetEntity(Connection& connection, const v1::GetEntityRequest& request,
                       v1::GetEntityResponse& response) {
  ABSL_ASSIGN_OR_RETURN(const auto mapping, GetMapping(connection, request.entity_name()));
  const std::string& id = request.id();
  ABSL_RETURN_IF_ERROR(CheckNotBlank("`id`", id));
  ABSL_ASSIGN_OR_RETURN(const Selection selection, Select(*mapping, request.fields()));
  ABSL_ASSIGN_OR_RETURN(Statement rows,
                        IsBlank(request.partition())
                            ? connection.Query(mapping->sql().get_anywhere, {id})
                            : connection.Query(mapping->sql().get, {id, request.partition()}));
  ABSL_ASSIGN_OR_RETURN(const bool found, rows.Step());
  if (!found) return absl::OkStatus();
  return AboutEntity(*mapping, id,
                     ReadOnlyRow(*mapping, request, selection, rows, *response.mutable_entity()));
}

absl::Status ListEntities(Connection& connection, const v1::ListEntitiesRequest& request,
                          size_t max_bytes, v1::ListEntitiesResponse& response) {
  constexpr size_t kAroundPage = 64;
  constexpr size_t kAroundEntity = 5;
  ABSL_ASSIGN_OR_RETURN(const auto mapping, GetMapping(connection, request.entity_name()));
  if (mapping->partitioned()) {
    ABSL_RETURN_IF_ERROR(CheckNotBlank("`partition`", request.partition()));
  } else if (!request.partition().empty()) {
    return kInvalidRequest(mapping->name(), " has no partition field, so it is listed as a whole");
  }
  if (request.limit() > kMaxPageSize) return kInvalidRequest("`limit` is at most ", kMaxPageSize);
  const int limit = static_cast<int>(request.limit() == 0 ? kDefaultPageSize : request.limit());
  ABSL_ASSIGN_OR_RETURN(const Selection selection, Select(*mapping, request.fields()));
  ABSL_ASSIGN_OR_RETURN(
      Statement rows,
      connection.Query(mapping->sql().list, {request.after_id(), request.partition()}));
  size_t bytes = kAroundPage;
  while (true) {
    ABSL_RETURN_IF_ERROR(connection.CheckSupervision());
    ABSL_ASSIGN_OR_RETURN(const bool found, rows.Step());
    if (!found) response.clear_next_after_id();
    if (!found || response.entities_size() == limit) return absl::OkStatus();
    const std::string_view id = rows.bytes(static_cast<int>(mapping->identity_index()));
    v1::Entity& entity = *response.add_entities();
    ABSL_RETURN_IF_ERROR(
        AboutEntity(*mapping, id, DecodeEntity(*mapping, rows, selection, entity)));
    bytes += kAroundEntity + entity.ByteSizeLong();
    if (bytes + id.size() > max_bytes && response.entities_size() > 1) {
      response.mutable_entities()->RemoveLast();
      return absl::OkStatus();
    }
    response.set_next_after_id(id);
  }
}

absl::StatusOr<bool> EntityExists(Connection& connection, const Mapping& mapping,
                                  std::string_view id) {
  ABSL_ASSIGN_OR_RETURN(Statement rows, connection.Query(mapping.sql().get_anywhere, {id}));
  return rows.Step();
}

}  // namespace inkwell::storage

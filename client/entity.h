// Builders of entity mappings, entities and their requests. See docs/reference/entities.md.
//
//   Registration(MappingOf("runs", {ContractFor("Id", v1::SCALAR_KIND_STRING), ...}, "Id"))
//   Upsert("runs", {IfToken(EntityOf({{"Id", "r1"}, {"Rows", 12}}, /*version=*/2), token)})
//   Request(Sql("DELETE FROM staging"), AsStatement(EntityAt("runs", "r1")))
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "client/statement.h"
#include "inkwell/v1/entity.pb.h"

namespace inkwell {

inline v1::EntityMapping MappingOf(std::string_view name, std::vector<v1::Contract> fields,
                                   std::string_view identity_field,
                                   std::string_view partition_field = {}) {
  v1::EntityMapping mapping;
  mapping.set_name(name);
  for (v1::Contract& field : fields) *mapping.add_fields() = std::move(field);
  mapping.set_identity_field(identity_field);
  mapping.set_partition_field(partition_field);
  return mapping;
}

inline v1::RegisterEntityRequest Registration(v1::EntityMapping mapping,
                                              std::string_view module = {}) {
  v1::RegisterEntityRequest request;
  *request.mutable_mapping() = std::move(mapping);
  request.set_module(module);
  return request;
}

// A field's name, which is borrowed, and anything that ToValue() takes.
struct FieldValue {
  template <typename T>
  FieldValue(std::string_view name, const T& from) : name(name), value(ToValue(from)) {}

  std::string_view name;
  v1::Value value;
};

inline v1::Entity EntityOf(std::initializer_list<FieldValue> fields, int64_t version = 0) {
  v1::Entity entity;
  for (const FieldValue& field : fields) (*entity.mutable_fields())[field.name] = field.value;
  entity.set_version(version);
  return entity;
}

// Inserts the entity, or replaces whatever state it has. An entity that carries a token, as one
// that was read does, is written only if the stored one still has that token.
inline v1::EntityWrite Put(v1::Entity entity) {
  v1::EntityWrite write;
  *write.mutable_entity() = std::move(entity);
  return write;
}

// Holds only if the stored entity still has `token`, which takes the place of its own.
inline v1::EntityWrite IfToken(v1::Entity entity, std::string_view token) {
  entity.clear_token();
  v1::EntityWrite write = Put(std::move(entity));
  write.set_expected_token(token);
  return write;
}

// Holds only if the entity is not in its partition yet.
inline v1::EntityWrite IfAbsent(v1::Entity entity) {
  entity.clear_token();
  v1::EntityWrite write = Put(std::move(entity));
  write.set_insert_only(true);
  return write;
}

// `write` with envelopes for the outbox, whose emission ids make it safe to retry.
inline v1::EntityWrite Emitting(v1::EntityWrite write, std::vector<v1::Envelope> envelopes) {
  for (v1::Envelope& envelope : envelopes) *write.add_emit() = std::move(envelope);
  return write;
}

inline v1::UpsertEntitiesRequest Upsert(std::string_view entity_name,
                                        std::vector<v1::EntityWrite> writes,
                                        v1::UpsertEntitiesRequest::Atomicity atomicity = {}) {
  v1::UpsertEntitiesRequest request;
  request.set_entity_name(entity_name);
  for (v1::EntityWrite& write : writes) *request.add_writes() = std::move(write);
  request.set_atomicity(atomicity);
  return request;
}

inline v1::GetEntityRequest EntityAt(std::string_view entity_name, std::string_view id,
                                     std::string_view partition = {}) {
  v1::GetEntityRequest request;
  request.set_entity_name(entity_name);
  request.set_id(id);
  request.set_partition(partition);
  return request;
}

inline v1::DeleteEntityRequest DeletionOf(std::string_view entity_name, std::string_view id,
                                          std::string_view partition = {}) {
  v1::DeleteEntityRequest request;
  request.set_entity_name(entity_name);
  request.set_id(id);
  request.set_partition(partition);
  return request;
}

inline v1::ListEntitiesRequest EntitiesIn(std::string_view entity_name,
                                          std::string_view partition = {}) {
  v1::ListEntitiesRequest request;
  request.set_entity_name(entity_name);
  request.set_partition(partition);
  return request;
}

// An entity operation as one statement of an Execute or a transaction.
inline v1::Statement AsStatement(v1::GetEntityRequest request) {
  v1::Statement statement;
  *statement.mutable_get_entity() = std::move(request);
  return statement;
}
inline v1::Statement AsStatement(v1::UpsertEntitiesRequest request) {
  v1::Statement statement;
  *statement.mutable_upsert_entities() = std::move(request);
  return statement;
}
inline v1::Statement AsStatement(v1::DeleteEntityRequest request) {
  v1::Statement statement;
  *statement.mutable_delete_entity() = std::move(request);
  return statement;
}
inline v1::Statement AsStatement(v1::ListEntitiesRequest request) {
  v1::Statement statement;
  *statement.mutable_list_entities() = std::move(request);
  return statement;
}

}  // namespace inkwell

// The schema and the requests that the size and soak tests share. One key names a record of each
// kind.
#pragma once

#include "tests/support/fixture.h"

namespace inkwell::test {

// Its identity is "id". `partition_field` is "desk" or empty.
inline v1::RegisterEntityRequest DealType(std::string_view name, std::string_view partition_field) {
  return Registration(MappingOf(
      name,
      {ContractFor("id", v1::SCALAR_KIND_STRING), ContractFor("desk", v1::SCALAR_KIND_STRING),
       ContractFor("price", v1::SCALAR_KIND_DECIMAL)},
      "id", partition_field));
}

inline v1::Entity Deal(std::string_view key, std::string_view desk = "desk-0") {
  return EntityOf({{"id", key}, {"desk", desk}, {"price", DecimalValue("10.25")}});
}

inline v1::EntityWrite AnnouncedDeal(std::string_view key) {
  return Emitting(Put(Deal(key)), {EnvelopeOf(key, "deal.made", R"({"price":"10.25"})")});
}

inline v1::ExecuteRequest KeyedInsert(std::string_view key) {
  v1::ExecuteRequest request = Request(InsertTag(key));
  request.set_idempotency_key(key);
  return request;
}

inline v1::Address ItemAddress(std::string_view key) { return At("book", "main", key); }
inline v1::Address ReceiptAddress(std::string_view key) { return At("orders", "main", key); }

inline v1::CommitRequest Booking(std::string_view key) {
  return CommitOf(ReceiptAddress(key), {Create(ItemAddress(key), TextDocument("open"))},
                  TextDocument("booked"));
}

inline v1::CommitTransitionRequest Opening(std::string_view type, std::string_view key) {
  v1::TransitionOperation operation;
  v1::Occurrence& occurrence = *operation.mutable_occurrence();
  occurrence.set_process_instance_id(key);
  occurrence.set_process_attempt_id("1");
  occurrence.set_activation("first");
  occurrence.set_token("main");
  occurrence.set_node("open");
  operation.set_authority_scope("desks");
  operation.set_definition("open/1");
  operation.set_subject_type(absl::StrCat("shape.entity.", type));
  operation.set_subject_id(key);
  return CreatingTransition(type, std::move(operation), Deal(key), "opened");
}

inline v1::Migration MigrationOf(int version, const std::vector<std::string>& statements) {
  v1::Migration migration;
  migration.set_version(version);
  migration.mutable_statements()->Add(statements.begin(), statements.end());
  return migration;
}

// An ApplyMigrationsRequest or a BaselineMigrationsRequest.
template <typename Plan = v1::ApplyMigrationsRequest>
Plan PlanOf(std::string_view module, const std::vector<v1::Migration>& migrations) {
  Plan plan;
  plan.set_module(module);
  plan.mutable_migrations()->Add(migrations.begin(), migrations.end());
  return plan;
}

inline v1::AcknowledgeRequest CursorAt(std::string_view consumer, uint64_t sequence) {
  v1::AcknowledgeRequest request;
  request.set_consumer(consumer);
  request.set_sequence(sequence);
  return request;
}

inline v1::ReadOutboxRequest EntriesAfter(uint64_t sequence) {
  v1::ReadOutboxRequest request;
  request.set_after_sequence(sequence);
  return request;
}

inline v1::PruneOutboxRequest PruningThrough(uint64_t sequence) {
  v1::PruneOutboxRequest request;
  request.set_through_sequence(sequence);
  return request;
}

}  // namespace inkwell::test

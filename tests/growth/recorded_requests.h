// The requests that made the databases in formats/. Those files hold their hashes, so a request
// here never changes; a new feature adds one.
#pragma once

#include "tests/growth/workload.h"

namespace inkwell::test::recorded {

inline constexpr char kInstant[] = "2027-01-02T16:00:00.1234567+01:00";
inline constexpr char kGuid[] = "0f8fad5b-d9cb-469f-a165-70867728950e";
inline constexpr std::string_view kBytes("\x00\xff'\n", 4);
inline constexpr char kLegacyTable[] = "CREATE TABLE legacy (note TEXT)";

inline v1::ApplyMigrationsRequest MarketPlan() {
  return PlanOf("market",
                {MigrationOf(1, {"CREATE TABLE symbol (name TEXT PRIMARY KEY) STRICT",
                                 "CREATE TABLE price (id INTEGER PRIMARY KEY, symbol TEXT NOT NULL "
                                 "REFERENCES symbol, close TEXT NOT NULL, at TEXT NOT NULL) STRICT",
                                 "INSERT INTO symbol VALUES ('ACME')"}),
                 MigrationOf(2, {"CREATE INDEX price_by_symbol ON price (symbol)",
                                 "CREATE TRIGGER keep BEFORE DELETE ON price BEGIN "
                                 "SELECT RAISE(ABORT, 'prices are kept'); END"})});
}

template <typename Plan>
Plan LegacyPlan() {
  return PlanOf<Plan>("legacy", {MigrationOf(1, {kLegacyTable})});
}

inline v1::Template AddPrice() {
  v1::Template definition;
  definition.set_name("add_price");
  definition.set_sql(
      "INSERT INTO price VALUES (NULL, :symbol, :close, :at) RETURNING id, symbol, close");
  *definition.add_constants() = Named("symbol", "ACME");
  *definition.add_parameters() = ContractFor("close", v1::SCALAR_KIND_DECIMAL);
  *definition.add_parameters() = ContractFor("at", v1::SCALAR_KIND_INSTANT);
  *definition.add_columns() = ContractFor("close", v1::SCALAR_KIND_DECIMAL);
  return definition;
}

// Stored as the template "dear".
inline v1::RelationQuery DearPrices() {
  const v1::Relation prices = rel::Table(
      "p", "price",
      {rel::Required("id", v1::SCALAR_KIND_INT64), rel::Required("close", v1::SCALAR_KIND_DECIMAL)},
      {"id"});
  return rel::Query(rel::Filter(prices, rel::Gt(rel::Field("close"), rel::Param("floor"))),
                    {ContractFor("floor", v1::SCALAR_KIND_DECIMAL)});
}

inline v1::ExecuteRequest KeyedPrice(std::string_view key, std::string_view close) {
  v1::ExecuteRequest request = Request(FromTemplate(
      "add_price", Named("close", DecimalValue(close)), Named("at", InstantValue(kInstant))));
  request.set_idempotency_key(key);
  *request.add_emit() = EnvelopeOf(key, "price.added", close);
  return request;
}

// It has a scalar, a JSON and a portable document.
inline v1::CommitRequest FirstCommit() {
  v1::Document portable;
  portable.set_portable_json(
      R"({"contract":{"type":{"$type":"enum","name":"status","members":["open","closed"]}},)"
      R"("state":"concrete","value":{"$kind":"string","$value":"open"}})");
  return CommitOf(ReceiptAddress("first"),
                  {Create(ItemAddress("text"), TextDocument("déjà")),
                   Create(ItemAddress("json"), JsonDocument(R"({"a":[1,true,null]})")),
                   Create(ItemAddress("portable"), portable)},
                  TextDocument("booked"));
}

inline v1::CommitRequest SecondCommit(std::string_view first_fingerprint) {
  return CommitOf(ReceiptAddress("second"),
                  {Replace(ItemAddress("text"), TextDocument("vu"), first_fingerprint)},
                  JsonDocument("2"));
}

struct SampleField {
  v1::Contract contract;
  v1::Value value;
};

inline std::vector<SampleField> EveryScalar() {
  v1::Contract count = ContractFor("count", v1::SCALAR_KIND_QUANTITY);
  count.set_quantity_base(v1::SCALAR_KIND_INT32);
  return {
      {ContractFor("id", v1::SCALAR_KIND_STRING), ToValue("s1")},
      {ContractFor("bool", v1::SCALAR_KIND_BOOL), ToValue(true)},
      {ContractFor("int32", v1::SCALAR_KIND_INT32), ToValue(INT32_MIN)},
      {ContractFor("int64", v1::SCALAR_KIND_INT64), ToValue(INT64_MAX)},
      {ContractFor("decimal", v1::SCALAR_KIND_DECIMAL), DecimalValue("-123.4500")},
      {ContractFor("guid", v1::SCALAR_KIND_GUID), GuidValue(kGuid)},
      {ContractFor("date", v1::SCALAR_KIND_DATE), DateValue("2027-01-02")},
      {ContractFor("date_time", v1::SCALAR_KIND_DATE_TIME), InstantValue(kInstant)},
      {ContractFor("instant", v1::SCALAR_KIND_INSTANT), InstantValue(kInstant)},
      {ContractFor("bytes", v1::SCALAR_KIND_BYTES), ToValue(Blob(kBytes))},
      {EnumContract("enum", {"buy", "sell"}), ToValue("sell")},
      {ContractFor("reference", v1::SCALAR_KIND_ENTITY_REFERENCE), ToValue("d1")},
      {ContractFor("quantity", v1::SCALAR_KIND_QUANTITY), DecimalValue("0.5")},
      {count, ToValue(3)},
      {OrNull(ContractFor("nullable", v1::SCALAR_KIND_STRING)), ToValue(nullptr)},
  };
}

inline v1::RegisterEntityRequest SampleType() {
  v1::EntityMapping mapping = MappingOf("sample", {}, "id");
  for (const SampleField& field : EveryScalar()) *mapping.add_fields() = field.contract;
  mapping.set_table("samples");
  (*mapping.mutable_column_names())["enum"] = "side";
  mapping.set_graph_id("graph/1");
  mapping.set_shape_id("sample/1");
  mapping.set_batch_limit(7);
  return Registration(mapping, "samples");
}

inline v1::Entity SampleEntity() {
  v1::Entity entity = EntityOf({}, /*version=*/4);
  for (const auto& [contract, value] : EveryScalar()) {
    (*entity.mutable_fields())[contract.name()] = value;
  }
  return entity;
}

inline v1::UpsertEntitiesRequest SampleWrite() {
  return Upsert("sample", {Emitting(IfAbsent(SampleEntity()), {EnvelopeOf("s1/a", "made", kBytes),
                                                               EnvelopeOf("s1/b", "told", "")})});
}

inline v1::CommitTransitionRequest Amendment(std::string_view node, std::string_view token) {
  v1::TransitionOperation operation = Opening("deal", "d1").operation();
  operation.mutable_occurrence()->set_node(node);
  operation.set_input(kBytes);
  v1::CommitTransitionRequest request =
      UpdatingTransition("deal", operation, Deal("d1"), token, "amended");
  *request.add_envelopes() = EnvelopeOf("d1/amended", "amended", kBytes);
  request.set_guarantee_demands("demands");
  request.set_evidence("evidence");
  return request;
}

// Leaves the outbox with the entries 1 (pruned), 2, 3 and 4.
inline absl::Status UseEveryFeature(Client& client) {
  ABSL_RETURN_IF_ERROR(client.ApplyMigrations(MarketPlan()).status());
  ABSL_RETURN_IF_ERROR(client.Execute(Sql(kLegacyTable)).status());
  ABSL_RETURN_IF_ERROR(
      client.BaselineMigrations(LegacyPlan<v1::BaselineMigrationsRequest>()).status());

  ABSL_RETURN_IF_ERROR(client.RegisterTemplate(AddPrice()).status());
  ABSL_RETURN_IF_ERROR(client.CompileRelation(DearPrices(), "dear").status());
  ABSL_RETURN_IF_ERROR(client.Execute(KeyedPrice("p1", "9.50")).status());
  ABSL_RETURN_IF_ERROR(client.Execute(KeyedPrice("p2", "10.50")).status());
  Transaction transaction = client.BeginWrite({.idempotency_key = "t1"});
  ABSL_RETURN_IF_ERROR(transaction.Emit({EnvelopeOf("t1", "noted", "note")}));
  ABSL_RETURN_IF_ERROR(transaction.Commit({Sql("INSERT INTO legacy VALUES ('note')")}).status());

  ABSL_ASSIGN_OR_RETURN(const auto first, client.Commit(FirstCommit()));
  ABSL_RETURN_IF_ERROR(client.Commit(SecondCommit(first.receipt().fingerprint())).status());

  ABSL_RETURN_IF_ERROR(client.RegisterEntity(SampleType()).status());
  ABSL_RETURN_IF_ERROR(client.UpsertEntities(SampleWrite()).status());
  ABSL_RETURN_IF_ERROR(client.RegisterEntity(DealType("deal", "desk")).status());
  ABSL_ASSIGN_OR_RETURN(const auto opened, client.CommitTransition(Opening("deal", "d1")));
  ABSL_RETURN_IF_ERROR(
      client.CommitTransition(Amendment("amend", opened.receipt().entity().token())).status());

  ABSL_RETURN_IF_ERROR(client.Acknowledge(CursorAt("slow", 1)));
  ABSL_RETURN_IF_ERROR(client.Acknowledge(CursorAt("quick", 3)));
  return client.PruneOutbox().status();
}

}  // namespace inkwell::test::recorded

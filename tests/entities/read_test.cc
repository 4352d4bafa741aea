#include "tests/entities/entity_fixture.h"

namespace inkwell::test {
namespace {

Lines IdsOf(const google::protobuf::RepeatedPtrField<v1::Entity>& entities) {
  Lines ids;
  for (const v1::Entity& entity : entities) ids.push_back(entity.fields().at("Id").text());
  return ids;
}

TEST_P(EntityTest, AReadChecksSelectionAbsenceAmbiguityVersionAndTokenInThatOrder) {
  v1::GetEntityRequest request = EntityAt("runs", "a", " ");
  request.set_expected_version(1);
  request.set_expected_token("stale");
  request.add_fields("notional");
  EXPECT_THAT(caller().GetEntity(request), IsRefused("no field \"notional\""));
  request.set_fields(0, "Notional");
  EXPECT_FALSE(caller().GetEntity(request).value().has_value());
  const std::string token = MustPut(RunOf("a", 8, "t", 2));
  MustPut(RunOf("a", 9, "u"));
  EXPECT_THAT(caller().GetEntity(request), Fails(Code::kFailedPrecondition, "AMBIGUOUS_ENTITY"));
  request.set_partition("t");
  EXPECT_THAT(caller().GetEntity(request), FailsSaying(Code::kAborted, "version is 2"));
  request.set_expected_version(2);
  EXPECT_THAT(caller().GetEntity(request), Conflicts());
  request.set_expected_token(token);
  const v1::Entity entity = caller().GetEntity(request).value().value();
  EXPECT_EQ(entity.fields_size(), 1);
  EXPECT_EQ(entity.fields().at("Notional").decimal(), "8");
  EXPECT_EQ(entity.token(), token);
  EXPECT_EQ(Get("a", "u").value().value().fields_size(), 4);
  EXPECT_THAT(Get(" "), IsRefused("`id`"));
}

TEST_P(EntityTest, ADamagedRowIsAnErrorWhateverIsSelected) {
  v1::GetEntityRequest request = EntityAt("runs", "a");
  request.add_fields("Id");
  for (const std::string damage : {"Notional = 'x'", "Tenant = ' '", "__cohesive_token = ' '"}) {
    MustPut(RunOf("a"));
    Outsider(daemon.database()).Rows("UPDATE runs SET " + damage);
    EXPECT_THAT(caller().GetEntity(request), Fails(Code::kDataLoss, "BROKEN_CONTRACT")) << damage;
    Must("DELETE FROM runs");
  }
}

TEST_P(EntityTest, AListingGoesOnAfterItsCursorWhateverChangesBeforeIt) {
  for (const char* id : {"d", "b", "c", "e"}) MustPut(RunOf(id));
  MustPut(RunOf("cc", 1, "u"));
  v1::ListEntitiesRequest request = EntitiesIn("runs", "t");
  request.set_limit(2);
  v1::ListEntitiesResponse page = caller().ListEntities(request).value();
  EXPECT_THAT(IdsOf(page.entities()), ElementsAre("b", "c"));
  ASSERT_OK(caller().DeleteEntity(DeletionOf("runs", "c", "t")));
  request.set_after_id(page.next_after_id());
  page = caller().ListEntities(request).value();
  EXPECT_THAT(IdsOf(page.entities()), ElementsAre("d", "e"));
  EXPECT_EQ(page.next_after_id(), "");
  request.set_limit(1001);
  EXPECT_THAT(caller().ListEntities(request), IsRefused("limit"));
  EXPECT_THAT(caller().ListEntities(EntitiesIn("runs")), IsRefused("partition"));
}

TEST_P(EntityTest, LargeEntitiesTravelAloneAndCountTowardTheResponseLimit) {
  ASSERT_OK(caller().RegisterEntity(Registration(MappingOf(
      "files",
      {ContractFor("Id", v1::SCALAR_KIND_STRING), ContractFor("Body", v1::SCALAR_KIND_BYTES)},
      "Id"))));
  const std::string body(2'200'000, 'x');
  const auto file = [&](const char* id) {
    return Put(EntityOf({{"Id", id}, {"Body", Blob(body)}}));
  };
  const auto too_large = Fails(Code::kResourceExhausted, "RESPONSE_TOO_LARGE");
  EXPECT_THAT(caller().UpsertEntities(Upsert("files", {file("a"), file("b")})), too_large);
  ASSERT_OK(caller().UpsertEntity("files", file("a")));
  ASSERT_OK(caller().UpsertEntity("files", file("b")));
  const v1::ListEntitiesResponse page = caller().ListEntities(EntitiesIn("files")).value();
  EXPECT_THAT(IdsOf(page.entities()), ElementsAre("a"));
  EXPECT_EQ(page.next_after_id(), "a");
  EXPECT_THAT(caller().Execute(Request(InsertTag("x"), AsStatement(EntityAt("files", "a")),
                                       AsStatement(EntityAt("files", "b")))),
              too_large);
  EXPECT_THAT(Tags(), IsEmpty());
}

TEST_P(EntityTest, EntityStatementsShareTheTransactionOfTheSqlAroundThem) {
  const v1::Statement put = AsStatement(Upsert("runs", {Put(RunOf("a")), Put(RunOf("b"))}));
  EXPECT_THAT(caller().Execute(Request(put, InsertTag("x"), InsertTag("x"))),
              Fails(Code::kAlreadyExists));
  EXPECT_THAT(caller().Execute(
                  Request(InsertTag("x"), AsStatement(Upsert("runs", {IfToken(RunOf("a"), "x")})))),
              Conflicts());
  EXPECT_THAT(Tags(), IsEmpty());
  EXPECT_THAT(Runs(), IsEmpty());

  const auto response = caller().Execute(
      Request(AsStatement(EntityAt("runs", "a")), put, Sql("SELECT count(*) FROM runs"),
              AsStatement(DeletionOf("runs", "a", "t")), AsStatement(EntitiesIn("runs", "t")),
              AsStatement(EntityAt("runs", "b"))));
  ASSERT_OK(response);
  EXPECT_THAT(response->results(0).entities(), IsEmpty());
  EXPECT_THAT(IdsOf(response->results(1).entities()), ElementsAre("a", "b"));
  EXPECT_THAT(ToLines(response->results(2)), ElementsAre("2"));
  EXPECT_EQ(response->results(3).rows_changed(), 1);
  EXPECT_THAT(IdsOf(response->results(4).entities()), ElementsAre("b"));
  EXPECT_THAT(IdsOf(response->results(5).entities()), ElementsAre("b"));
}

TEST_P(EntityTest, ATransactionReadsWritesAndUndoesEntities) {
  MustPut(RunOf("a"));
  Transaction transaction = caller().BeginWrite();
  const std::string token =
      transaction.Execute(AsStatement(EntityAt("runs", "a"))).value().entities(0).token();
  const auto update = [&](const char* first) {
    return AsStatement(Upsert("runs", {Put(RunOf(first)), IfToken(RunOf("a", 2), token)}));
  };
  EXPECT_OK(transaction.Execute(update("kept")));
  EXPECT_THAT(transaction.TryExecute(update("undone")), Conflicts());
  EXPECT_THAT(Runs(), ElementsAre("t|a|1"));
  EXPECT_OK(transaction.Commit({InsertTag("x")}));
  EXPECT_THAT(Runs(), ElementsAre("t|a|2", "t|kept|1"));
}

TEST_P(EntityTest, AnEntityStatementIsRefusedWhereItCannotKeepItsMeaning) {
  v1::Statement get = AsStatement(EntityAt("runs", "a"));
  EXPECT_THAT(caller().Describe(get), IsRefused("entity operation"));
  RowStream rows = caller().Query(get);
  EXPECT_EQ(rows.Next(), nullptr);
  EXPECT_THAT(rows.status(), IsRefused("entity operation"));
  EXPECT_THAT(caller().Execute(ReadRequest(AsStatement(DeletionOf("runs", "a", "t")))),
              Fails(Code::kInvalidArgument, "WRITE_IN_READ"));
  EXPECT_THAT(
      caller().Execute(AsStatement(Upsert("runs", {Put(RunOf("a"))}, Batch::ATOMICITY_NONE))),
      IsRefused("ATOMICITY_NONE"));
  AddPart(get, ExpectRows(1));
  EXPECT_THAT(caller().Execute(get), Fails(Code::kFailedPrecondition, "EXPECTATION_FAILED"));
  AddPart(get, 1);
  EXPECT_THAT(caller().Execute(get), IsRefused("`args`"));
}

}  // namespace
}  // namespace inkwell::test

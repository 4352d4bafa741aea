#include <set>

#include "tests/entities/entity_fixture.h"

namespace inkwell::test {
namespace {

TEST_P(EntityTest, EveryWriteStoresTheCallersVersionAndANewToken) {
  std::set<std::string> tokens;
  for (const int version : {5, 5, 2}) {
    const auto stored = Write(Put(RunOf("a", version, "t", version)));
    ASSERT_OK(stored);
    EXPECT_THAT(stored->token(),
                testing::MatchesRegex("[0-9a-f]{12}4[0-9a-f]{3}[89ab][0-9a-f]{15}"));
    EXPECT_TRUE(tokens.insert(stored->token()).second);
    EXPECT_EQ(stored->fields().at("Notional").decimal(), absl::StrCat(version));
    EXPECT_THAT(Rows("SELECT * FROM runs"),
                ElementsAre(absl::StrCat("a|", version, "|t|7|", version, "|", stored->token(),
                                         "|inkwell.entities/v1|shape.entity.runs")));
  }
}

TEST_P(EntityTest, AConditionalWriteNeedsTheRowAndItsCurrentToken) {
  const std::string token = MustPut(RunOf("a"));
  EXPECT_THAT(Write(IfToken(RunOf("absent"), token)), Conflicts());
  EXPECT_OK(Write(IfToken(RunOf("a", 2), token)));
  EXPECT_THAT(Write(IfToken(RunOf("a", 3), token)), Conflicts());
  EXPECT_THAT(Runs(), ElementsAre("t|a|2"));
}

TEST_P(EntityTest, TheTokenInsideAnEntityIsACondition) {
  MustPut(RunOf("a"));
  v1::Entity read = Get("a").value().value();
  (*read.mutable_fields())["Notional"] = ToValue(2);
  EXPECT_OK(Write(Put(read)));
  (*read.mutable_fields())["Notional"] = ToValue(3);
  EXPECT_THAT(Write(Put(read)), Conflicts());
  EXPECT_THAT(caller().Execute(AsStatement(Upsert("runs", {Put(read)}))), Conflicts());
  EXPECT_THAT(caller().UpsertEntities(Upsert("runs", {Put(RunOf("b")), Put(read)})), Conflicts());
  EXPECT_THAT(Runs(), ElementsAre("t|a|2"));

  read = Get("a").value().value();
  ASSERT_OK(caller().DeleteEntity(DeletionOf("runs", "a", "t")));
  EXPECT_THAT(Write(Put(read)), Conflicts());
  EXPECT_THAT(Runs(), IsEmpty());
}

TEST_P(EntityTest, TheTokenInsideAnEntityMustAgreeWithTheOtherConditions) {
  const v1::Entity old = Write(Put(RunOf("a"))).value();
  const std::string token = MustPut(RunOf("a", 2));
  v1::EntityWrite both = Put(old);
  both.set_expected_token(token);
  EXPECT_THAT(Write(both), IsRefused("`entity.token` and `expected_token` differ"));
  v1::EntityWrite insert = Put(old);
  insert.set_insert_only(true);
  EXPECT_THAT(Write(insert), IsRefused("takes no `entity.token`"));
  EXPECT_THAT(Runs(), ElementsAre("t|a|2"));

  both.mutable_entity()->set_token(token);
  const auto agreed = Write(both);
  ASSERT_OK(agreed);
  EXPECT_OK(Write(IfToken(old, agreed->token())));
  EXPECT_THAT(Write(IfAbsent(old)), Fails(Code::kAlreadyExists, "ENTITY_EXISTS"));
}

TEST_P(EntityTest, AnotherGraphOrShapeIsAMismatchWhateverTheCondition) {
  for (const std::string column : {"__cohesive_graph", "__cohesive_shape"}) {
    const std::string token = MustPut(RunOf("a"));
    Must("UPDATE runs SET " + column + " = 'other'");
    EXPECT_THAT(Write(Put(RunOf("a", 2))), HasAnotherShape());
    EXPECT_THAT(Write(IfToken(RunOf("a", 2), token)), HasAnotherShape());
    EXPECT_THAT(Write(IfToken(RunOf("a", 2), "stale")), HasAnotherShape());
    EXPECT_THAT(Write(IfAbsent(RunOf("a", 2))), HasAnotherShape());
    EXPECT_THAT(caller().DeleteEntity(DeletionOf("runs", "a", "t")), HasAnotherShape());
    EXPECT_THAT(caller().ListEntities(EntitiesIn("runs", "t")), HasAnotherShape());
    EXPECT_THAT(Get("a"), HasAnotherShape());
    EXPECT_THAT(Runs(), ElementsAre("t|a|1"));
    Must("DELETE FROM runs");
  }
}

TEST_P(EntityTest, KeysAreComparedExactlyAndAnInsertOnlyWriteKeepsWhatIsThere) {
  EXPECT_OK(Write(IfAbsent(RunOf("a"))));
  EXPECT_THAT(Write(IfAbsent(RunOf("a", 2))), Fails(Code::kAlreadyExists, "ENTITY_EXISTS"));
  EXPECT_OK(Write(IfAbsent(RunOf("A", 3))));
  EXPECT_OK(Write(IfAbsent(RunOf("a", 4, "u"))));
  EXPECT_THAT(Runs(), ElementsAre("t|A|3", "t|a|1", "u|a|4"));
}

TEST_P(EntityTest, ABadWriteIsRefusedWithItsCause) {
  v1::Entity entity = RunOf("a");
  (*entity.mutable_fields())["Notional"] = ToValue(1.5);
  EXPECT_THAT(Write(Put(entity)), Fails(Code::kInvalidArgument, "INVALID_VALUE"));
  (*entity.mutable_fields())["Extra"] = ToValue(1);
  EXPECT_THAT(Write(Put(entity)), IsRefused("no field \"Extra\""));
  entity.mutable_fields()->erase("Extra");
  entity.mutable_fields()->erase("Notional");
  EXPECT_THAT(Write(Put(entity)), IsRefused("\"Notional\": it is missing"));
  EXPECT_THAT(Write(Put(RunOf(" "))), IsRefused("identity"));
  EXPECT_THAT(Write(Put(RunOf("a", 1, "\t"))), IsRefused("partition"));
  EXPECT_THAT(Write(Put(RunOf("a", 1, "t", -1))), IsRefused("version"));
  EXPECT_THAT(Write(IfToken(RunOf("a"), "")), IsRefused("expected_token"));
  v1::EntityWrite both = IfToken(RunOf("a"), "token");
  both.set_insert_only(true);
  EXPECT_THAT(Write(both), IsRefused("insert_only"));
  EXPECT_THAT(caller().UpsertEntity("walks", Put(RunOf("a"))),
              Fails(Code::kNotFound, "UNKNOWN_ENTITY_TYPE"));
  EXPECT_THAT(Runs(), IsEmpty());
}

TEST_P(EntityTest, ADeleteWithATokenNeedsTheRowAndItsCurrentToken) {
  v1::DeleteEntityRequest request = DeletionOf("runs", "a", "t");
  request.set_expected_token(MustPut(RunOf("a")));
  const std::string token = MustPut(RunOf("a"));
  MustPut(RunOf("a", 1, "u"));
  EXPECT_THAT(caller().DeleteEntity(request), Conflicts());
  request.set_expected_token(token);
  EXPECT_TRUE(caller().DeleteEntity(request).value().deleted());
  EXPECT_THAT(caller().DeleteEntity(request), Conflicts());
  EXPECT_FALSE(caller().DeleteEntity(DeletionOf("runs", "a", "t")).value().deleted());
  EXPECT_THAT(caller().DeleteEntity(DeletionOf("runs", "a")), IsRefused("partition"));
  EXPECT_TRUE(caller().DeleteEntity(DeletionOf("runs", "a", "u")).value().deleted());
  EXPECT_THAT(Runs(), IsEmpty());
}

TEST_P(EntityTest, ABatchRunsInOrderAndItsConditionsSeeItsEarlierWrites) {
  const std::string token = MustPut(RunOf("a"));
  EXPECT_THAT(
      caller().UpsertEntities(Upsert("runs", {Put(RunOf("a", 2)), IfToken(RunOf("a", 3), token)})),
      Conflicts());
  const auto response = caller().UpsertEntities(
      Upsert("runs", {IfToken(RunOf("a", 4), token), Put(RunOf("b", 5, "u")), Put(RunOf("a", 6))}));
  ASSERT_OK(response);
  ASSERT_EQ(response->entities_size(), 3);
  EXPECT_EQ(response->entities(1).fields().at("Id").text(), "b");
  EXPECT_NE(response->entities(0).token(), response->entities(2).token());
  EXPECT_THAT(Runs(), ElementsAre("t|a|6", "u|b|5"));
  EXPECT_THAT(caller().UpsertEntities(Upsert("runs", {})).value().entities(), IsEmpty());
}

TEST_P(EntityTest, ALateFailureUndoesAnAtomicBatch) {
  for (const auto atomicity : {Batch::ATOMICITY_UNSPECIFIED, Batch::ATOMICITY_ALL_OR_NOTHING,
                               Batch::ATOMICITY_SAME_PARTITION}) {
    const auto response = caller().UpsertEntities(
        Upsert("runs", {Put(RunOf("a")), Put(RunOf("b")), IfToken(RunOf("c"), "x")}, atomicity));
    EXPECT_THAT(response, Conflicts());
    EXPECT_EQ(MetadataOf(response, "write"), "2");
    EXPECT_THAT(Runs(), IsEmpty());
  }
  EXPECT_THAT(caller().UpsertEntities(Upsert("runs", {Put(RunOf("a")), Put(RunOf("b", 1, "u"))},
                                             Batch::ATOMICITY_SAME_PARTITION)),
              IsRefused("SAME_PARTITION"));
  EXPECT_OK(caller().UpsertEntities(
      Upsert("runs", {Put(RunOf("a")), Put(RunOf("c"))}, Batch::ATOMICITY_SAME_PARTITION)));
  EXPECT_THAT(Runs(), ElementsAre("t|a|1", "t|c|1"));
}

TEST_P(EntityTest, WithoutAtomicityTheWritesBeforeAFailureAreCommittedAndCounted) {
  const auto response = caller().UpsertEntities(
      Upsert("runs", {Put(RunOf("a")), Put(RunOf("b")), IfToken(RunOf("c"), "x"), Put(RunOf("d"))},
             Batch::ATOMICITY_NONE));
  daemon.Kill();
  EXPECT_THAT(response, Conflicts());
  EXPECT_THAT(response.status().message(), HasSubstr("2 of 4 writes committed"));
  EXPECT_EQ(MetadataOf(response, "committed"), "2");
  Restart();
  EXPECT_THAT(Runs(), ElementsAre("t|a|1", "t|b|1"));
}

TEST_P(EntityTest, TheCommittedCountIsTrueForADeferredKeyAndForATriggerThatRollsBack) {
  Must("CREATE TABLE child(tag REFERENCES item(tag) DEFERRABLE INITIALLY DEFERRED)");
  Must(
      "CREATE TRIGGER orphan AFTER INSERT ON runs WHEN new.Id = 'orphan' "
      "BEGIN INSERT INTO child VALUES ('none'); END");
  Must(
      "CREATE TRIGGER fatal AFTER INSERT ON runs WHEN new.Id = 'fatal' "
      "BEGIN SELECT RAISE(ROLLBACK, 'no'); END");
  const auto committed = [&](std::string_view first, std::string_view second) {
    return MetadataOf(caller().UpsertEntities(Upsert(
                          "runs", {Put(RunOf(first)), Put(RunOf(second))}, Batch::ATOMICITY_NONE)),
                      "committed");
  };
  EXPECT_EQ(committed("a", "orphan"), "1");
  EXPECT_EQ(committed("b", "fatal"), "0");
  EXPECT_EQ(committed("c", " "), "0");
  EXPECT_THAT(Runs(), ElementsAre("t|a|1"));
}

TEST_P(EntityTest, TheBatchLimitRefusesABatchWholeAndMayChangeFreely) {
  v1::EntityMapping mapping = RunsMapping();
  mapping.set_batch_limit(2);
  ASSERT_OK(caller().RegisterEntity(Registration(mapping)));
  EXPECT_THAT(caller().UpsertEntities(
                  Upsert("runs", std::vector(3, Put(RunOf("a"))), Batch::ATOMICITY_NONE)),
              Fails(Code::kResourceExhausted, "BATCH_TOO_LARGE"));
  EXPECT_THAT(Runs(), IsEmpty());
  EXPECT_OK(caller().UpsertEntities(Upsert("runs", std::vector(2, Put(RunOf("a"))))));
}

TEST_P(EntityTest, OneOfTheConditionalWritersInAGroupWins) {
  const std::string token = MustPut(RunOf("a"));
  const auto replies = RepliesOfOneGroup(
      daemon, {UpsertCall(IfToken(RunOf("a", 2), token)), UpsertCall(IfToken(RunOf("a", 3), token)),
               UpsertCall(IfAbsent(RunOf("b", 4))), UpsertCall(IfAbsent(RunOf("b", 5)))});
  EXPECT_THAT(replies, ElementsAre(IsOk(), Conflicts(), IsOk(), Fails(Code::kAlreadyExists)));
  EXPECT_THAT(Runs(), ElementsAre("t|a|2", "t|b|4"));
}

}  // namespace
}  // namespace inkwell::test

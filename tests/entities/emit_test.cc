#include <absl/strings/str_join.h>

#include "tests/entities/entity_fixture.h"

namespace inkwell::test {
namespace {

v1::EntityWrite WithIds(v1::EntityWrite write, const Lines& ids, std::string_view payload = "p") {
  for (const std::string& id : ids) *write.add_emit() = EnvelopeOf(id, "changed", payload);
  return write;
}

// The emission ids of each entry.
Lines OutboxOf(Client& client) {
  const auto page = client.ReadOutbox({});
  EXPECT_OK(page);
  Lines entries;
  if (!page.ok()) return entries;
  for (const v1::OutboxEntry& entry : page->entries()) {
    entries.push_back(absl::StrJoin(entry.envelopes(), ",", [](std::string* out, const auto& each) {
      out->append(each.emission_id());
    }));
  }
  return entries;
}

TEST_P(EntityTest, EnvelopesCommitWithTheirWriteOrNotAtAll) {
  MustPut(RunOf("plain"));
  EXPECT_THAT(Write(WithIds(IfToken(RunOf("a"), "x"), {"e1"})), Conflicts());
  EXPECT_THAT(Write(WithIds(Put(RunOf("a")), {"e1", "e1"})), Fails(Code::kInvalidArgument));
  Must("UPDATE runs SET __cohesive_shape = 'other'");
  const auto late_failure = [&](Batch::Atomicity atomicity) {
    return caller().UpsertEntities(Upsert(
        "runs", {WithIds(Put(RunOf("a")), {"e1", "e2"}), WithIds(Put(RunOf("plain")), {"e3"})},
        atomicity));
  };
  EXPECT_THAT(late_failure(Batch::ATOMICITY_ALL_OR_NOTHING), HasAnotherShape());
  EXPECT_THAT(OutboxOf(caller()), IsEmpty());
  EXPECT_THAT(late_failure(Batch::ATOMICITY_NONE), HasAnotherShape());
  EXPECT_THAT(OutboxOf(caller()), ElementsAre("e1,e2"));
  EXPECT_THAT(Runs(), ElementsAre("t|a|1", "t|plain|1"));
}

TEST_P(EntityTest, AnExactRetryGivesTheOriginalEntityWhateverHasHappenedSince) {
  const auto first = caller().UpsertEntities(
      Upsert("runs", {WithIds(IfAbsent(RunOf("a", 1, "t", 3)), {"e1", "e2"})}));
  ASSERT_OK(first);
  EXPECT_FALSE(first->replayed());
  MustPut(RunOf("a", 2));
  Restart();
  const auto retry = client().UpsertEntities(
      Upsert("runs", {WithIds(IfToken(RunOf("a", 1, "t", 3), "ignored"), {"e1", "e2"})}));
  ASSERT_OK(retry);
  EXPECT_TRUE(retry->replayed());
  EXPECT_EQ(retry->entities(0).token(), first->entities(0).token());
  EXPECT_EQ(retry->entities(0).version(), 3);
  EXPECT_EQ(retry->entities(0).fields().at("Notional").decimal(), "1");
  EXPECT_THAT(Runs(), ElementsAre("t|a|2"));
  EXPECT_THAT(OutboxOf(client()), ElementsAre("e1,e2"));
}

TEST_P(EntityTest, AnyOtherReuseOfAnEmissionIdIsAnIdentityConflict) {
  const v1::EntityWrite same = Put(RunOf("a"));
  ASSERT_OK(Write(WithIds(same, {"e1", "e2"})));
  ASSERT_OK(Write(WithIds(same, {"e3"})));
  for (const v1::EntityWrite& write :
       {WithIds(same, {"e1", "new"}), WithIds(same, {"new", "e1", "e2"}),
        WithIds(same, {"e1", "e3"}), WithIds(same, {"e1"}), WithIds(same, {"e2", "e1"}),
        WithIds(same, {"e1", "e2"}, "other"), WithIds(Put(RunOf("b")), {"e3"}),
        WithIds(Put(RunOf("a", 2)), {"e3"}), WithIds(Put(RunOf("a", 1, "t", 1)), {"e3"})}) {
    EXPECT_THAT(Write(write), Fails(Code::kAlreadyExists, "IDENTITY_CONFLICT"));
  }
  EXPECT_THAT(Runs(), ElementsAre("t|a|1"));
  EXPECT_THAT(OutboxOf(caller()), ElementsAre("e1,e2", "e3"));
}

TEST_P(EntityTest, DuplicatesInOneGroupCommitOnce) {
  const v1::Call call = UpsertCall(WithIds(IfToken(RunOf("a", 2), MustPut(RunOf("a"))), {"e1"}));
  const auto replies = RepliesOfOneGroup(daemon, {call, call});
  ASSERT_THAT(replies, ElementsAre(IsOk(), IsOk()));
  EXPECT_FALSE(replies[0]->upsert_entities().replayed());
  EXPECT_TRUE(replies[1]->upsert_entities().replayed());
  EXPECT_EQ(replies[0]->upsert_entities().entities(0).token(),
            replies[1]->upsert_entities().entities(0).token());
  EXPECT_THAT(OutboxOf(caller()), ElementsAre("e1"));
}

}  // namespace
}  // namespace inkwell::test

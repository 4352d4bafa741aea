// Pages, named consumers, pruning and epochs.
#include <filesystem>

#include "inkwell/v1/outbox.grpc.pb.h"
#include "storage/outbox/tables.h"
#include "tests/outbox/outbox_fixture.h"
#include "tests/support/outsider.h"
#include "tests/support/raw_calls.h"

namespace inkwell::test {
namespace {

using PageTest = OutboxTest;
using ConsumerTest = OutboxTest;
using PruneTest = OutboxTest;
using EpochTest = OutboxTest;

TEST_F(PageTest, ReadingAnUnusedOutboxCreatesNothing) {
  EXPECT_EQ(Entries(), Lines{});
  EXPECT_EQ(Consumers(), Lines{});
  EXPECT_OK(client().PruneOutbox());
  EXPECT_THAT(Page(1), Fails(Code::kOutOfRange, "CURSOR_AHEAD"));
  EXPECT_EQ(Rows("SELECT name FROM sqlite_schema WHERE name LIKE '%outbox%'"), Lines{});
}

TEST_F(PageTest, APageStartsAfterTheCursorAndHasAHundredEntriesUnlessAsked) {
  EmitMany(1001);
  EXPECT_EQ(Entries().size(), 100);
  EXPECT_EQ(Entries(0, 1000).size(), 1000);
  EXPECT_EQ(Entries(7, 2), (Lines{"8:7", "9:8"}));
  EXPECT_EQ(Entries(1001), Lines{});
  EXPECT_THAT(Page(0, 1001), Fails(Code::kInvalidArgument, "INVALID_REQUEST"));
  EXPECT_THAT(Page(1002), Fails(Code::kOutOfRange, "CURSOR_AHEAD"));
  EXPECT_THAT(Page(UINT64_MAX), Fails(Code::kOutOfRange, "CURSOR_AHEAD"));
}

TEST_F(PageTest, APageStopsBeforeTheEntryThatWouldNotFit) {
  EmitMany(3, 1500 << 10);
  EXPECT_EQ(Entries(), (Lines{"1:0", "2:1"}));
  EXPECT_EQ(Entries(2), Lines{"3:2"});
}

TEST_F(PageTest, AMissingOrDamagedEntryIsAnErrorAndNotAGap) {
  EmitEach({"a", "b", "c", "d"});
  Outsider(daemon.database())
      .Rows(
          "DELETE FROM __inkwell_outbox WHERE sequence = 2;"
          "UPDATE __inkwell_outbox SET entry = x'ff' WHERE sequence = 4");
  EXPECT_THAT(Page(0, 2), Fails(Code::kDataLoss, "CORRUPT"));
  EXPECT_THAT(Page(3), Fails(Code::kDataLoss, "CORRUPT"));
}

TEST_F(ConsumerTest, ACursorOnlyMovesForwardAndSurvivesARestart) {
  EmitEach({"a", "b", "c"});
  ASSERT_OK(client().Acknowledge(Ack("mail", 2)));
  ASSERT_OK(client().Acknowledge(Ack("mail", 1)));
  ASSERT_OK(client().Acknowledge(Ack("audit", 0)));
  EXPECT_THAT(client().Acknowledge(Ack("mail", 4)), Fails(Code::kOutOfRange, "CURSOR_AHEAD"));
  daemon.Kill();
  Restart();
  EXPECT_EQ(Consumers(), (Lines{"audit|0|3", "mail|2|1"}));
  EXPECT_EQ(Take(client().Subscribe(AsConsumer("mail")), 1), Lines{"3:c"});
}

TEST_F(ConsumerTest, ANameIsPresentAndBounded) {
  for (const std::string& name : {std::string(), std::string(257, 'x')}) {
    EXPECT_THAT(client().Acknowledge(Ack(name, 0)), Fails(Code::kInvalidArgument));
    EXPECT_THAT(NextPage(client().Subscribe(AsConsumer(name))), Fails(Code::kInvalidArgument));
  }
}

TEST_F(ConsumerTest, ADeletedConsumerIsForgotten) {
  ASSERT_OK(client().Acknowledge(Ack("mail", 0)));
  EXPECT_OK(client().DeleteConsumer("mail"));
  EXPECT_THAT(client().DeleteConsumer("mail"), Fails(Code::kNotFound, "UNKNOWN_CONSUMER"));
  EXPECT_EQ(Consumers(), Lines{});
}

TEST_F(ConsumerTest, AnExecuteAcknowledgesWithItsWritesOrNotAtAll) {
  EmitEach({"a", "b"});
  const auto handle = [&](std::string_view tag, uint64_t from, uint64_t to) {
    v1::ExecuteRequest request = Request(InsertTag(tag));
    *request.mutable_acknowledge() = Ack("mail", to);
    request.mutable_acknowledge()->set_expected_sequence(from);
    return client().Execute(request);
  };
  EXPECT_OK(handle("a", 0, 1));
  EXPECT_THAT(handle("again", 0, 1), Fails(Code::kFailedPrecondition, "EXPECTATION_FAILED"));
  EXPECT_THAT(handle("a", 1, 2), Fails(Code::kAlreadyExists, "UNIQUE_VIOLATION"));
  v1::ExecuteRequest read = ReadRequest();
  *read.mutable_acknowledge() = Ack("mail", 2);
  EXPECT_THAT(client().Execute(read), Fails(Code::kInvalidArgument, "WRITE_IN_READ"));
  EXPECT_EQ(Tags(), Lines{"a"});
  EXPECT_EQ(Consumers(), Lines{"mail|1|1"});
}

TEST_F(PruneTest, ItNeverPassesAConsumerEvenOneThatHasOnlySubscribed) {
  EmitEach({"a", "b", "c"});
  ASSERT_OK(client().Acknowledge(Ack("fast", 2)));
  ASSERT_OK(NextPage(client().Subscribe(AsConsumer("slow"))));
  const v1::PruneOutboxResponse held = Prune(3).value();
  EXPECT_EQ(held.pruned_through(), 0);
  EXPECT_EQ(held.held_by(), "slow");
  ASSERT_OK(client().DeleteConsumer("slow"));
  EXPECT_EQ(Prune(1).value().pruned_through(), 1);
  EXPECT_EQ(client().PruneOutbox().value().pruned_through(), 2);
  EXPECT_EQ(Entries(2), Lines{"3:c"});
}

TEST_F(PruneTest, WithoutAConsumerItNeedsASequenceThatExists) {
  EmitEach({"a"});
  EXPECT_EQ(client().PruneOutbox().value().pruned_through(), 0);
  EXPECT_THAT(Prune(2), Fails(Code::kOutOfRange, "CURSOR_AHEAD"));
  EXPECT_EQ(Entries(), Lines{"1:a"});
}

TEST_F(PruneTest, ACursorBehindThePrunedPointIsRefused) {
  EmitEach({"a", "b", "c"});
  ASSERT_OK(Prune(2));
  const auto pruned = Fails(Code::kOutOfRange, "CURSOR_PRUNED");
  EXPECT_THAT(Page(0), pruned);
  EXPECT_EQ(ToError(Page(1).status()).metadata().at("pruned_through"), "2");
  EXPECT_THAT(NextPage(client().Subscribe(AfterCursor(1))), pruned);
  EXPECT_THAT(client().Acknowledge(Ack("late", 1)), pruned);
  EXPECT_EQ(Take(client().Subscribe({}), 1), Lines{"3:c"});
  EXPECT_EQ(Take(client().Subscribe(AsConsumer("new")), 1), Lines{"3:c"});
  EXPECT_EQ(Consumers(), Lines{"new|2|1"});
}

TEST_F(PruneTest, NoSequenceOrIdIsReusedAfterEverythingIsPruned) {
  EmitEach({"a", "b"});
  ASSERT_OK(Prune(2));
  EXPECT_EQ(Prune(1).value().pruned_through(), 2);
  Restart();
  EXPECT_THAT(client().Execute(Emitting({"a"})), Fails(Code::kAlreadyExists, "EMISSION_EXISTS"));
  EmitEach({"c"});
  EXPECT_EQ(Entries(2), Lines{"3:c"});
}

class PruneStepTest : public OutboxTest {
 protected:
  void ExpectSeveralSteps(uint64_t through) {
    v1::PruneOutboxRequest request;
    request.set_through_sequence(through);
    grpc::ClientContext context;
    v1::PruneOutboxResponse step;
    ASSERT_OK(FromGrpcStatus(
        v1::OutboxService::NewStub(Connect(daemon))->PruneOutbox(&context, request, &step)));
    EXPECT_TRUE(step.more());
    EXPECT_THAT(step.pruned_through(), testing::AllOf(testing::Gt(0), testing::Lt(through / 2)));
    EXPECT_EQ(Prune(through).value().pruned_through(), through);
    EXPECT_EQ(Rows("SELECT count(entry) FROM __inkwell_outbox"), Lines{"0"});
  }
};

TEST_F(PruneStepTest, AStepRemovesABoundedNumberOfEntries) {
  EmitMany(5000);
  ExpectSeveralSteps(5000);
}

TEST_F(PruneStepTest, AStepRemovesABoundedNumberOfBytes) {
  EmitMany(10, 1 << 20);
  ExpectSeveralSteps(10);
}

TEST_F(EpochTest, ARestoreRefusesOldCursorsAndKeepsNamedConsumers) {
  EmitEach({"a", "b"});
  ASSERT_OK(client().Acknowledge(Ack("mail", 1)));
  const std::string old_epoch = Page(0).value().epoch();
  const std::string backup = daemon.directory().File("backup.db");
  Outsider(daemon.database()).Rows("VACUUM INTO '" + backup + "'");
  EmitEach({"lost"});
  Restart();
  EXPECT_OK(Page(3, 0, old_epoch));
  const Subscription subscription = client().Subscribe({});
  ASSERT_EQ(Take(subscription, 3).size(), 3);

  ASSERT_EQ(daemon.Stop(), 0);
  std::filesystem::rename(backup, daemon.database());
  {
    const storage::Settings settings;
    const auto connection = storage::Connection::Open(daemon.database(), settings,
                                                      {storage::Connection::Mode::kReadWrite});
    ASSERT_OK(connection);
    ASSERT_OK((*connection)->Control("BEGIN IMMEDIATE"));
    ASSERT_OK(storage::StartNewOutboxEpoch(**connection));
    ASSERT_OK((*connection)->Control("COMMIT"));
  }
  Restart();
  EXPECT_THAT(Page(3), Fails(Code::kOutOfRange, "CURSOR_AHEAD"));
  EmitEach({"c", "d"});

  const auto refused = Fails(Code::kFailedPrecondition, "WRONG_EPOCH");
  EXPECT_THAT(Page(3, 0, old_epoch), refused);
  EXPECT_THAT(NextPage(subscription), refused);
  // Without its epoch, a cursor past the backup's last entry may stand for one that was lost.
  EXPECT_THAT(Page(3), refused);
  EXPECT_THAT(client().Acknowledge(Ack("mail", 3)), refused);
  EXPECT_EQ(Entries(2), (Lines{"3:c", "4:d"}));
  EXPECT_THAT(client().Acknowledge(Ack("mail", 3, old_epoch)), refused);
  const v1::SubscribeResponse page = NextPage(client().Subscribe(AsConsumer("mail"))).value();
  EXPECT_EQ(EntryLines(page.entries()), (Lines{"2:b", "3:c", "4:d"}));
  EXPECT_OK(client().Acknowledge(Acknowledgment("mail", page)));
  EXPECT_EQ(Prune(3).value().pruned_through(), 3);
}

}  // namespace
}  // namespace inkwell::test

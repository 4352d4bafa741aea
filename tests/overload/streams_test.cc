#include "tests/overload/overload_fixture.h"

namespace inkwell::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Key;
using testing::Pair;

constexpr char kShedLog[] = "calls whose clients do not read";

class StreamsTest : public OverloadTest {
 protected:
  static grpc::ByteBuffer Beginning(v1::TransactRequest::Begin begin) {
    v1::TransactRequest request;
    request.set_begin(begin);
    return Wire(request);
  }

  grpc::ByteBuffer SubscribeToLargeBacklog() {
    v1::ExecuteRequest request;
    *request.add_emit() = EnvelopeOf("large", "event", std::string(kMiB, 'x'));
    EXPECT_OK(client().Execute(request));
    v1::SubscribeRequest from_start;
    from_start.set_after_sequence(0);
    return Wire(from_start);
  }

  void AwaitShedding() { ASSERT_OK(daemon.process().AwaitOutput(Process::kStderr, kShedLog)); }
};

TEST_F(StreamsTest, ThosePastTheLimitAreRefusedAndUnaryCallsAreNot) {
  RestartWith({"--max-calls=100"});
  Must("SELECT 1");  // Its Pipeline stream takes one place.
  Crowd silent(daemon, {kTransact}, Streams());
  EXPECT_THAT(silent.Await(&Crowd::Tally::ended, Streams() - 99).causes,
              ElementsAre(Pair("max-calls", Streams() - 99)));
  ExpectServed();
}

TEST_F(StreamsTest, StalledReadTransactionsTakeOnlyTheirPlaces) {
  Crowd crowd(daemon, {kTransact, Beginning(v1::TransactRequest::BEGIN_READ)}, Streams());
  EXPECT_THAT(crowd.Await(&Crowd::Tally::ended, Streams() - MaxSnapshots()).causes,
              ElementsAre(Key("max-snapshots")));
  ExpectServed();
  EXPECT_EQ(Rows("SELECT count(*) FROM item"), Lines{"2"});  // In the pool.
}

TEST_F(StreamsTest, StalledQueriesTakeOnlyTheirPlaces) {
  const auto endless = QueryOf(Counting("SELECT zeroblob(10000) FROM n"));
  Crowd crowd(daemon, {.method = kQuery, .message = endless, .reads = false}, Streams());
  EXPECT_THAT(crowd.Await(&Crowd::Tally::ended, Streams() - MaxSnapshots()).causes,
              ElementsAre(Key("max-snapshots")));
  ExpectServed();
}

TEST_F(StreamsTest, AWriteDoesNotWaitBehindEveryStalledWriteTransaction) {
  RestartWith({"--write-idle-timeout=50ms"});
  Crowd crowd(daemon, {kTransact, Beginning(v1::TransactRequest::BEGIN_WRITE)}, Streams());
  crowd.Await(&Crowd::Tally::sent, Streams());
  EXPECT_THAT(crowd.Await(&Crowd::Tally::ended, 2).causes, ElementsAre(Key("write-idle-timeout")));
  ExpectServed();
  EXPECT_LT(crowd.tally().ended, Streams() / 2);
}

TEST_F(StreamsTest, WriteTransactionsThatGaveUpLeaveTheirTurn) {
  {
    Crowd crowd(daemon, {kTransact, Beginning(v1::TransactRequest::BEGIN_WRITE)}, 50);
    crowd.Await(&Crowd::Tally::answered, 1);
  }
  Transaction transaction = client().BeginWrite({.timeout = absl::Minutes(1)});
  EXPECT_OK(transaction.Begin());
}

TEST_F(StreamsTest, SubscribersWaitTheirTurnForMemory) {
  RestartWith({kNobodyStalls});
  Crowd crowd(daemon, {.method = kSubscribe, .message = SubscribeToLargeBacklog()}, Streams());
  EXPECT_EQ(crowd.Await(&Crowd::Tally::answered, Streams()).ended, 0);
}

TEST_F(StreamsTest, SubscribersThatDoNotReadAreShedAndTheRestKeepWaiting) {
  Crowd crowd(daemon, {.method = kSubscribe, .message = SubscribeToLargeBacklog(), .reads = false},
              Streams());
  ASSERT_NO_FATAL_FAILURE(AwaitShedding());
  EXPECT_THAT(crowd.tally().causes, testing::Not(Contains(Key("max-call-memory"))));
  ExpectServed();
}

TEST_F(StreamsTest, OnePipelineThatDoesNotReadIsMadeToWait) {
  const auto reads = PipelineOf(ExecuteCall(Sql("SELECT zeroblob(50000)")), 1000);
  Crowd crowd(daemon, {.method = kPipeline, .message = reads, .times = 1'000'000, .reads = false},
              1);
  for (int i = 0; i < QuickOrLong(20, 2000); ++i) ExpectServed();
  const Crowd::Tally tally = crowd.tally();
  EXPECT_EQ(tally.sent, 0);
  EXPECT_EQ(tally.ended, 0);
}

TEST_F(StreamsTest, ManyPipelinesThatDoNotReadAreShed) {
  const int count = QuickOrLong(60, (Streams() - 10) / 2);
  const auto unread = [](std::string_view sql) {
    return Conduct{.method = kPipeline,
                   .message = PipelineOf(ExecuteCall(Sql(sql), 600'000), 20),
                   .reads = false};
  };
  Must("INSERT INTO item(id, body) VALUES (0, zeroblob(1000000))");
  const Crowd brief(daemon, unread("SELECT zeroblob(60000)"), count, 10);
  const Crowd pooled(daemon, unread("SELECT body FROM item WHERE id = 0"), count, 10);
  const Crowd writing(daemon, unread("UPDATE item SET tag = NULL WHERE id = 0 RETURNING body"), 10);
  ExpectServed();
  AwaitShedding();
  ExpectServed();
  ReportCount("Pipeline streams that never read", 2 * count + 10);
}

TEST_F(StreamsTest, SheddingMakesRoomForLargeReplies) {
  const int count = QuickOrLong(400, 4000);
  const auto large = Sql("SELECT zeroblob(1000000)");
  Crowd crowd(daemon, {.method = kExecute, .message = Wire(Request(large)), .reads = false}, count);
  EXPECT_THAT(crowd.Await(&Crowd::Tally::ended, count / 2).causes,
              Contains(Key("max-call-memory")));
  AwaitShedding();
  // The cancellations take effect one by one.
  const auto give_up = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!client().Execute(large).ok()) ASSERT_LT(std::chrono::steady_clock::now(), give_up);
}

}  // namespace
}  // namespace inkwell::test

#include <google/protobuf/unknown_field_set.h>

#include <thread>

#include "tests/support/fixture.h"
#include "tests/support/raw_calls.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;

using PipelineTest = DaemonTest;

TEST_F(PipelineTest, WritesApplyInTheOrderSent) {
  RawPipeline pipeline(daemon);
  Lines sent;
  for (int i = 0; i < 300; ++i) {
    // Known and new texts alternate, and some requests begin with a read.
    const std::string sql = absl::StrCat("INSERT INTO item(tag) VALUES (?1) -- ", i % 2 ? i : 0);
    const v1::Statement insert = Sql(sql, sent.emplace_back(absl::StrCat(i)));
    pipeline.Send(ExecuteCall(i % 3 ? Request(insert) : Request(Sql("SELECT 1"), insert)));
  }
  for (uint64_t id = 1; id <= sent.size(); ++id) ASSERT_OK(pipeline.Await(id));
  EXPECT_EQ(Tags(), sent);
}

TEST_F(PipelineTest, AWriteCanUseATableThatAnEarlierCallCreates) {
  EXPECT_THAT(RunAsOneGroup(daemon, {ExecuteCall(Sql("CREATE TABLE fresh(x)")),
                                     ExecuteCall(Sql("INSERT INTO fresh VALUES (1)"))}),
              testing::Each(IsOk()));
  EXPECT_THAT(Rows("SELECT x FROM fresh"), ElementsAre("1"));
}

TEST_F(PipelineTest, MessagesThatHaveArrivedShareTheMessagesOfTheirReplies) {
  constexpr int kMessages = 100;
  RawPipeline pipeline(daemon);
  pipeline.AwaitArrival();
  daemon.Freeze();
  for (int id = 2; id < 2 + 2 * kMessages;) {
    v1::PipelineRequest message;
    for (int i = 0; i < 2; ++i, ++id) {
      (*message.add_calls() = ExecuteCall(Sql("SELECT ?1", id))).set_id(id);
    }
    pipeline.SendMessage(message);
  }
  daemon.Thaw();
  for (int id = 2; id < 2 + 2 * kMessages; ++id) {
    const Answer answer = pipeline.Await(id);
    ASSERT_OK(answer);
    EXPECT_EQ(answer->results(0).rows(0).values(0).integer(), id);
  }
  EXPECT_LT(pipeline.messages_read(), kMessages);
}

TEST_F(PipelineTest, AMalformedCallFailsAlone) {
  v1::PipelineRequest message;
  *message.add_calls() = ExecuteCall(InsertTag("a"));
  message.add_calls()->mutable_unknown_fields()->AddLengthDelimited(v1::Call::kExecuteFieldNumber,
                                                                    "\x0a\x7f cut short");
  message.add_calls();  // Asks for nothing.
  *message.add_calls() = ExecuteCall(InsertTag("b"));
  for (int i = 0; i < message.calls_size(); ++i) message.mutable_calls(i)->set_id(101 + i);

  RawPipeline pipeline(daemon);
  pipeline.SendMessage(message);
  EXPECT_OK(pipeline.Await(101));
  EXPECT_THAT(pipeline.Await(102), Fails(Code::kInvalidArgument));
  EXPECT_THAT(pipeline.Await(103), Fails(Code::kInvalidArgument));
  EXPECT_OK(pipeline.Await(104));
  EXPECT_OK(pipeline.Await(pipeline.Send(ExecuteCall(InsertTag("c")))));
  EXPECT_THAT(Tags(), ElementsAre("a", "b", "c"));
}

TEST_F(PipelineTest, ASlowOrTimedOutCallHoldsUpNoOther) {
  const v1::Statement endless = Sql(Counting("SELECT count(*) FROM n"));
  v1::PipelineRequest message;
  *message.add_calls() = ExecuteCall(ReadRequest(endless), /*timeout_ms=*/600'000);
  *message.add_calls() = ExecuteCall(endless, /*timeout_ms=*/50);
  *message.add_calls() = ExecuteCall(ReadRequest(Sql("SELECT 1")));
  *message.add_calls() = ExecuteCall(InsertTag("a"));
  for (int i = 0; i < message.calls_size(); ++i) message.mutable_calls(i)->set_id(101 + i);

  RawPipeline pipeline(daemon);
  pipeline.SendMessage(message);
  EXPECT_THAT(pipeline.Await(102), Fails(Code::kDeadlineExceeded, "TIMED_OUT"));
  EXPECT_OK(pipeline.Await(103));
  EXPECT_OK(pipeline.Await(104));
}

TEST_F(PipelineTest, ACallWithoutATimeoutGetsTheDefaultDeadline) {
  Restart({"--default-deadline", "50ms"});
  RawPipeline pipeline(daemon);
  EXPECT_THAT(pipeline.Await(pipeline.Send(ExecuteCall(Sql(Counting("SELECT count(*) FROM n"))))),
              Fails(Code::kDeadlineExceeded, "TIMED_OUT"));
}

TEST_F(PipelineTest, AQueuedWriteTimesOutWhileTheWriterIsBusyAndNeverRuns) {
  Transaction holder = client().BeginWrite();
  ASSERT_OK(holder.Execute(InsertTag("held")));
  RawPipeline pipeline(daemon);
  EXPECT_THAT(pipeline.Await(pipeline.Send(ExecuteCall(InsertTag("late"), /*timeout_ms=*/50))),
              Fails(Code::kDeadlineExceeded, "TIMED_OUT"));
  ASSERT_OK(holder.Commit());
  MustExecute(InsertTag("next"));
  EXPECT_THAT(Tags(), ElementsAre("held", "next"));
}

TEST_F(PipelineTest, CancellingTheStreamStopsItsRunningWrite) {
  {
    RawPipeline pipeline(daemon);
    pipeline.Send(ExecuteCall(Sql(Counting("INSERT INTO item(tag) SELECT count(*) FROM n")),
                              /*timeout_ms=*/600'000));
    pipeline.AwaitArrival();
  }
  MustExecute(InsertTag("next"));
  EXPECT_THAT(Tags(), ElementsAre("next"));
}

TEST_F(PipelineTest, CallsAreAnsweredAfterTheClientHasFinishedSending) {
  Transaction holder = client().BeginWrite();
  ASSERT_OK(holder.Begin());
  RawPipeline pipeline(daemon);
  const uint64_t id = pipeline.Send(ExecuteCall(InsertTag("a")));
  pipeline.AwaitArrival();
  pipeline.CloseWrites();
  holder.Rollback();
  EXPECT_OK(pipeline.Await(id));
}

TEST_F(PipelineTest, AFullQueueRefusesUnaryWritesAndSlowsAStream) {
  Restart({"--max-queue-size", "256KiB"});
  const v1::Statement insert =
      Sql("INSERT INTO item(body) VALUES (?1)", Blob(std::string(100 << 10, 'x')));
  constexpr int kCalls = 20;
  Transaction holder = client().BeginWrite();
  ASSERT_OK(holder.Begin());
  RawPipeline pipeline(daemon);
  std::jthread sender([&] {
    for (int i = 0; i < kCalls; ++i) pipeline.Send(ExecuteCall(insert));
  });

  Client unary({.address = daemon.address(), .use_pipeline = false});
  absl::Status status;
  do {  // Until the stream has filled the queue, these wait and time out.
    status = unary.Execute(insert, {absl::Milliseconds(20)}).status();
  } while (kTimedOut.Is(status) || kOutcomeUnknown.Is(status));
  EXPECT_THAT(status, Fails(Code::kResourceExhausted, "QUEUE_FULL"));

  holder.Rollback();
  sender.join();
  for (int id = 1; id <= kCalls; ++id) EXPECT_OK(pipeline.Await(id));
}

TEST_F(PipelineTest, AReadSeesEveryWriteAcknowledgedBeforeIt) {
  Must(Counting("INSERT INTO item(id, body) SELECT x, 0 FROM n", 8));
  std::vector<std::jthread> callers;
  for (int id = 1; id <= 8; ++id) {
    callers.emplace_back([this, id] {
      for (int round = 1; round <= 100; ++round) {
        Must("UPDATE item SET body = body + 1 WHERE id = ?1", id);
        ASSERT_THAT(Rows("SELECT body FROM item WHERE id = ?1", id),
                    ElementsAre(absl::StrCat(round)));
      }
    });
  }
}

}  // namespace
}  // namespace inkwell::test

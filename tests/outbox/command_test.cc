#include "tests/outbox/outbox_fixture.h"

namespace inkwell::test {
namespace {

using OutboxCommandTest = OutboxTest;

TEST_F(OutboxCommandTest, TailPrintsOneSafeLineForEachEnvelope) {
  v1::ExecuteRequest request;
  *request.add_emit() = EnvelopeOf("a", "price", "1\t2\n\x1b[0m");
  *request.add_emit() = EnvelopeOf("b", "raw", "\xff");
  ASSERT_OK(client().Execute(request));
  EXPECT_EQ(Inkwell({"outbox", "tail", "--no-follow"}).out,
            "1\ta\tprice\t1\\t2\\n\\u001b[0m\n1\tb\traw\tx'ff'\n");
  EXPECT_EQ(Inkwell({"outbox", "tail", "--no-follow", "--format", "json"}).out,
            R"({"sequence":1,"emission_id":"a","type":"price","payload":"1\t2\n\u001b[0m"})"
            "\n"
            R"({"sequence":1,"emission_id":"b","type":"raw","payload":{"blob":"/w=="}})"
            "\n");
}

TEST_F(OutboxCommandTest, TailStartsWhereItIsTold) {
  EmitEach({"a", "b"});
  EXPECT_EQ(Inkwell({"outbox", "tail", "--no-follow", "--after", "1"}).out, "2\tb\tevent\t\n");
  EXPECT_EQ(Inkwell({"outbox", "tail", "--no-follow", "--new"}).out, "");
  EXPECT_EQ(Inkwell({"outbox", "tail", "--after", "-1"}).exit_code, 2);
  EXPECT_EQ(Inkwell({"outbox", "tail", "--after", "1", "--new"}).exit_code, 2);
  const Outcome refused = Inkwell({"outbox", "tail", "--after", "1", "--epoch", "other"});
  EXPECT_EQ(refused.exit_code, 1);
  EXPECT_THAT(refused.err, testing::HasSubstr("WRONG_EPOCH"));
}

TEST_F(OutboxCommandTest, TailFollowsAcrossARestart) {
  EmitEach({"a"});
  const auto tail =
      Process::Spawn({{kCommandProgram, "outbox", "tail", "--address", daemon.address()}}).value();
  ASSERT_OK(tail->AwaitOutput(Process::kStdout, "1\ta"));
  Restart();
  EmitEach({"b"});
  EXPECT_OK(tail->AwaitOutput(Process::kStdout, "1\ta\tevent\t\n2\tb\tevent\t\n"));
}

TEST_F(OutboxCommandTest, AConsumerIsAcknowledgedListedPrunedBehindAndDeleted) {
  EmitEach({"a"});
  const Lines tail = {"outbox", "tail", "--no-follow", "--consumer", "mail"};
  EXPECT_EQ(Inkwell(tail).out, "1\ta\tevent\t\n");
  EXPECT_EQ(Inkwell(tail).out, "");
  EmitEach({"b"});
  EXPECT_EQ(Inkwell({"outbox", "consumers", "--format", "json"}).out,
            R"({"consumer":"mail","sequence":1,"lag":1,"epoch":")" + Page(0)->epoch() + "\"}\n");
  const Lines prune = {"outbox", "prune", "--through", "2", "--format", "json"};
  EXPECT_EQ(Inkwell(prune).out, "{\"pruned_through\":1,\"held_by\":\"mail\"}\n");
  EXPECT_EQ(Inkwell({"outbox", "delete-consumer", "mail"}).exit_code, 0);
  EXPECT_EQ(Inkwell({"outbox", "delete-consumer", "mail"}).exit_code, 1);
  EXPECT_EQ(Inkwell(prune).out, "{\"pruned_through\":2,\"held_by\":\"\"}\n");
}

}  // namespace
}  // namespace inkwell::test

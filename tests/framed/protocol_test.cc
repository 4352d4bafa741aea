#include <deque>
#include <random>

#include "tests/support/fixture.h"
#include "tests/support/raw_calls.h"
#include "tests/support/raw_frames.h"
#include "tests/support/trial.h"

namespace inkwell::test {
namespace {

using ProtocolTest = DaemonTest;

std::string MessageFrame(const google::protobuf::MessageLite& message) {
  return Frame('M', message.SerializeAsString());
}

std::string CallFrame(const v1::Statement& statement, uint64_t id = 1) {
  v1::PipelineRequest request;
  *request.add_calls() = ExecuteCall(statement);
  request.mutable_calls(0)->set_id(id);
  return MessageFrame(request);
}

TEST_F(ProtocolTest, AUnaryCallMayArriveAByteAtATime) {
  const RawFrames raw(daemon);
  ASSERT_TRUE(raw.welcomed());
  for (const char& byte : Hello(kExecutePath) + MessageFrame(Request(Sql("SELECT 6 * 7")))) {
    ASSERT_TRUE(raw.Send({&byte, 1}));
  }
  EXPECT_EQ(ToLines(raw.Read<v1::ExecuteResponse>().results(0)), Lines{"42"});
  EXPECT_OK(raw.AwaitEnd());
  EXPECT_FALSE(raw.Next());
}

TEST_F(ProtocolTest, AStreamGivesAllItsPagesAndThenItsStatus) {
  v1::QueryRequest request;
  *request.mutable_statement() = Sql(Counting("SELECT x, zeroblob(1000) FROM n", 5000));
  const RawFrames raw(daemon);
  raw.Send(Hello("/inkwell.v1.DatabaseService/Query") + MessageFrame(request));
  int64_t rows = 0;
  while (rows < 5000 && !HasFailure()) {
    const auto page = raw.Read<v1::QueryResponse>();
    for (const v1::Row& row : page.rows()) ASSERT_EQ(row.values(0).integer(), ++rows);
  }
  EXPECT_OK(raw.AwaitEnd());
}

TEST_F(ProtocolTest, CallsOfEverySizeKeepTheirOrderAndAreAnsweredAfterTheInputEnds) {
  std::mt19937 random(TrialSeed());
  std::string bytes = Hello(kPipelinePath);
  Lines sizes;
  for (int id = 1; id <= 200; ++id) {
    const size_t size = random() % (size_t{1} << random() % 19);
    bytes += CallFrame(Sql("INSERT INTO item(body) VALUES (?)", std::string(size, 'x')), id);
    sizes.push_back(absl::StrCat(size));
  }
  const RawFrames raw(daemon);
  ASSERT_TRUE(raw.Send(bytes));
  raw.CloseWrites();
  for (int replies = 0; replies < 200 && !HasFailure();) {
    replies += raw.Read<v1::PipelineResponse>().replies_size();
  }
  EXPECT_OK(raw.AwaitEnd());
  EXPECT_EQ(Rows("SELECT length(body) FROM item ORDER BY id"), sizes);
}

TEST_F(ProtocolTest, ABadStartIsToldWhy) {
  const std::pair<std::string, const char*> cases[] = {
      {"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", "gRPC clients use the socket"},
      {FrameHeaderOf('H', 1 << 20), "not a hello"},
      {Frame('H', "one line"), "not a hello"},
      {Hello("/inkwell.v1.DatabaseService/Nothing"), "there is no method"},
      {Hello(kExecutePath) + Frame('M', "\xFF"), "not a well-formed"}};
  for (const auto& [bytes, cause] : cases) {
    const RawFrames raw(daemon);
    raw.Send(bytes);
    EXPECT_THAT(raw.AwaitEnd().message(), testing::HasSubstr(cause));
  }
}

TEST_F(ProtocolTest, ABadFrameEndsTheCallOnlyAfterTheEarlierOnesAreAnswered) {
  const std::pair<std::string, const char*> cases[] = {
      {FrameHeaderOf('M', UINT32_MAX), "REQUEST_TOO_LARGE"}, {Frame('H', ""), "INVALID_REQUEST"}};
  for (const auto& [bytes, reason] : cases) {
    const RawFrames raw(daemon);
    raw.Send(Hello(kPipelinePath) + CallFrame(InsertTag(reason)) + bytes);
    EXPECT_TRUE(raw.Read<v1::PipelineResponse>().replies(0).has_execute());
    EXPECT_EQ(ToError(raw.AwaitEnd()).reason(), reason);
  }
}

TEST_F(ProtocolTest, TheRoleIsThatOfTheSocketOrOfTheToken) {
  const std::string file = daemon.directory().File("tokens");
  const std::string token(absl::StripAsciiWhitespace(
      Inkwell({"token", "create", "worker", "--role", "write", "--token-file", file}).out));
  Restart({"--socket-role=read", "--token-file", file});
  const auto insert = [&](std::string_view authorization) {
    const RawFrames raw(daemon);
    raw.Send(Hello(kExecutePath, authorization) + MessageFrame(Request(InsertTag("a"))));
    return raw.AwaitEnd();
  };
  EXPECT_THAT(insert(""), Fails(Code::kPermissionDenied));
  EXPECT_THAT(insert("Bearer wrong"), Fails(Code::kUnauthenticated));
  EXPECT_OK(insert("Bearer " + token));
}

TEST_F(ProtocolTest, TheTimeoutOfTheHelloStopsAStatement) {
  const RawFrames raw(daemon);
  Restart({"--default-deadline=300s"});
  const RawFrames timed(daemon);
  timed.Send(Hello(kExecutePath, "", 20) +
             MessageFrame(Request(Sql(Counting("SELECT max(x) FROM n")))));
  EXPECT_THAT(timed.AwaitEnd(), Fails(Code::kDeadlineExceeded, "TIMED_OUT"));
  EXPECT_THAT(raw.AwaitEnd(), Fails(Code::kUnavailable, "SHUTTING_DOWN"));
}

TEST_F(ProtocolTest, HangingUpRollsTheOpenTransactionBack) {
  Restart({"--write-idle-timeout=300s", "--write-contended-timeout=300s"});
  {
    v1::PipelineRequest request;
    *request.add_calls()->mutable_sql()->add_statements() =
        Sql("BEGIN; INSERT INTO item(tag) VALUES ('lost')");
    const RawFrames raw(daemon);
    raw.Send(Hello(kPipelinePath) + MessageFrame(request));
    ASSERT_EQ(raw.Read<v1::PipelineResponse>().replies(0).sql().state().transaction(),
              v1::SqlState::TRANSACTION_WRITE);
  }
  MustExecute(InsertTag("kept"));
  EXPECT_EQ(Tags(), Lines{"kept"});
}

TEST_F(ProtocolTest, ConnectionsPastTheLimitGetNoWelcome) {
  Restart({"--max-connections=10"});
  Must("SELECT 1");
  std::deque<RawFrames> connections;
  int welcomed = 0;
  for (int i = 0; i < 20; ++i) welcomed += connections.emplace_back(daemon).welcomed() ? 1 : 0;
  EXPECT_EQ(welcomed, 9);
  connections.clear();
  EXPECT_OK(Client({.address = daemon.address()}).Execute(InsertTag("later")));
}

TEST_F(ProtocolTest, DamagedBytesEndOnlyTheirOwnConnection) {
  std::mt19937 random(TrialSeed());
  const std::string sound =
      Hello(kPipelinePath) + CallFrame(Sql("SELECT 1")) + CallFrame(Sql("SELECT ?", "two"), 2);
  for (int round = 0; round < QuickOrLong(500, 50'000); ++round) {
    std::string bytes = sound;
    for (int i = 0; i <= round % 3; ++i)
      bytes[random() % bytes.size()] = static_cast<char>(random());
    if (round % 5 == 0) bytes.resize(random() % bytes.size());
    const RawFrames raw(daemon);
    ASSERT_TRUE(raw.welcomed());
    raw.Send(bytes);
    raw.CloseWrites();
    raw.AwaitEnd().IgnoreError();
  }
  EXPECT_EQ(Rows("SELECT 1"), Lines{"1"});
}

}  // namespace
}  // namespace inkwell::test

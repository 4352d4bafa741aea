#include <list>

#include "tests/overload/overload_fixture.h"

namespace inkwell::test {
namespace {

using testing::AnyOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::Key;

std::string Times(std::string_view piece, size_t times) {
  std::string whole(piece);
  while (whole.size() < times * piece.size()) whole += whole;
  whole.resize(times * piece.size());
  return whole;
}

// A length-delimited field with a number below 16.
std::string Field(int number, std::string_view content) {
  std::string field(1, static_cast<char>(number << 3 | 2));
  size_t size = content.size();
  for (; size >= 0x80; size >>= 7) field += static_cast<char>(size | 0x80);
  field += static_cast<char>(size);
  return field.append(content);
}

class RequestsTest : public OverloadTest {
 protected:
  std::string CauseOfOne(const Conduct& conduct) {
    const Crowd::Tally tally = Crowd(daemon, conduct, 1).AwaitEnd();
    return tally.causes.empty() ? "" : tally.causes.begin()->first;
  }

  static grpc::ByteBuffer Largest(std::string_view sql = "SELECT length(?1)") {
    return Wire(Request(Sql(sql, Blob(std::string(MaxRequestSize() - 100, 'x')))));
  }

  // Empty messages in a repeated field, to just below the largest request.
  static std::string TinyValues(int field) {
    return Times(Field(field, ""), MaxRequestSize() / 2 - 100);
  }
};

TEST_F(RequestsTest, AHugeOneIsRefused) {
  const auto huge = Repeated(std::string(kMiB, 'x'), MaxRequestSize() / kMiB + 1);
  for (const char* method : {kExecute, kQuery, kTransact}) {
    EXPECT_EQ(CauseOfOne({method, huge}), "max-request-size") << method;
  }
  EXPECT_EQ(CauseOfOne({kSubscribe, huge}), "REQUEST_TOO_LARGE");
}

TEST_F(RequestsTest, TheLimitHoldsToTheByte) {
  const auto request_of = [](size_t size) {
    const auto with = [](size_t blob) {
      return Request(Sql("SELECT length(?1)", Blob(std::string(blob, 'x'))));
    };
    const size_t guess = size - 100;
    const grpc::ByteBuffer request = Wire(with(guess + size - with(guess).ByteSizeLong()));
    EXPECT_EQ(request.Length(), size);
    return request;
  };
  EXPECT_EQ(CauseOfOne({kExecute, request_of(MaxRequestSize())}), "OK");
  EXPECT_EQ(CauseOfOne({kExecute, request_of(MaxRequestSize() + 1)}), "max-request-size");
}

TEST_F(RequestsTest, AnEndlessOneIsCutOff) {
  const auto endless = Repeated(std::string(kMiB, 'x'), 2000);
  for (const char* method : {kExecute, kPipeline}) {
    EXPECT_EQ(CauseOfOne({method, endless}), "RESOURCE_EXHAUSTED") << method;
  }
}

TEST_F(RequestsTest, ACompressedOneIsNotInflated) {
  const auto compressible = Wire(Request(Sql("SELECT length(?1)", std::string(kMiB, 'x'))));
  EXPECT_EQ(CauseOfOne({.method = kExecute, .message = compressible, .gzip = true}),
            "UNIMPLEMENTED");
}

TEST_F(RequestsTest, TinyValuesAreRefusedOnceTheyOutgrowTheMemory) {
  const std::string statements = TinyValues(v1::ExecuteRequest::kStatementsFieldNumber);
  EXPECT_EQ(CauseOfOne({kExecute, ToByteBuffer(statements)}), "max-call-memory");
  EXPECT_EQ(CauseOfOne(
                {kTransact, ToByteBuffer(TinyValues(v1::TransactRequest::kStatementsFieldNumber))}),
            "max-call-memory");
  const std::string contracts = TinyValues(v1::Statement::kColumnsFieldNumber);
  EXPECT_EQ(
      CauseOfOne({kQuery, ToByteBuffer(Field(v1::QueryRequest::kStatementFieldNumber, contracts))}),
      "max-call-memory");

  RawPipeline pipeline(daemon);
  v1::Call call;
  call.GetReflection()->MutableUnknownFields(&call)->AddLengthDelimited(
      v1::Call::kExecuteFieldNumber, statements);
  const uint64_t refused = pipeline.Send(call);
  const uint64_t next = pipeline.Send(ExecuteCall(InsertTag("next")));
  EXPECT_EQ(CauseOf(pipeline.Await(refused).status()), "max-call-memory");
  EXPECT_OK(pipeline.Await(next));
}

TEST_F(RequestsTest, DeepNestingIsRefused) {
  constexpr size_t kDepth = 100'000;
  const std::string groups = Times("\x7b", kDepth) + Times("\x7c", kDepth);  // Of field 15.
  EXPECT_EQ(CauseOfOne({kExecute, ToByteBuffer(groups)}), "INVALID_REQUEST");
  EXPECT_THAT(Try(absl::StrCat("SELECT ", Times("(", kDepth), "1", Times(")", kDepth))),
              Fails(Code::kInvalidArgument, "INVALID_SQL"));
  EXPECT_THAT(Try(absl::StrCat("SELECT 1", Times("+1", kDepth))),
              Fails(Code::kInvalidArgument, "INVALID_SQL"));
  const v1::Document arrays = JsonDocument(Times("[", kDepth) + Times("]", kDepth));
  EXPECT_THAT(client().Commit(CommitOf(At("receipts", "p", "1"),
                                       {Create(At("t", "p", "1"), arrays)}, TextDocument("done"))),
              Fails(Code::kInvalidArgument));
}

TEST_F(RequestsTest, HugeOnesAtOnceWaitForMemoryAndAreServed) {
  Crowd crowd(daemon, {kExecute, Largest()}, MaxCallMemory() / MaxRequestSize(), 4);
  ExpectServed();
  EXPECT_THAT(crowd.AwaitEnd().causes, ElementsAre(Key("OK")));
}

TEST_F(RequestsTest, HugeWritesThatWaitAreRefusedPastTheLimitAndTheRestLand) {
  RestartWith({"--write-idle-timeout=600s", "--write-contended-timeout=600s"});
  const int room = MaxCallMemory() / MaxRequestSize();  // For those parsed, and for those to be.
  Transaction gate = client().BeginWrite();
  ASSERT_OK(gate.Begin());
  const Conduct write{kExecute, Largest("INSERT INTO item(body) VALUES (length(?1))")};
  std::list<Crowd> writers;
  for (int i = 0; i < 2 * room + 2; ++i) {
    writers.emplace_back(daemon, write, 1).Await(&Crowd::Tally::sent, 1);
  }
  EXPECT_THAT(writers.back().AwaitEnd().causes, ElementsAre(Key("max-call-memory")));
  EXPECT_EQ(Rows("SELECT count(*) FROM item"), Lines{"0"});
  gate.Rollback();
  int landed = 0;
  for (Crowd& writer : writers) {
    Crowd::Tally tally = writer.AwaitEnd();
    EXPECT_THAT(tally.causes, Each(Key(AnyOf("OK", "max-call-memory"))));
    landed += tally.causes["OK"];
  }
  EXPECT_GE(landed, room);
  EXPECT_EQ(Rows("SELECT count(*) FROM item"), Lines{absl::StrCat(landed)});
}

// gRPC may then end any stream, so others are only sure to be served afterwards.
TEST_F(RequestsTest, MoreHugeOnesThanTheBuffersHoldAreCutOff) {
  const Crowd::Tally tally =
      Crowd(daemon, {kExecute, Largest()}, QuickOrLong(120, 300), 10).AwaitEnd();
  EXPECT_THAT(tally.causes, Each(Key(AnyOf("OK", "max-call-memory", "max-queue-size",
                                           "RESOURCE_EXHAUSTED", "UNAVAILABLE"))));
  EXPECT_THAT(tally.causes, Contains(Key(AnyOf("RESOURCE_EXHAUSTED", "UNAVAILABLE"))));
  EXPECT_EQ(CauseOfOne({kExecute, Largest()}), "OK");
  ReportCount("huge requests", testing::PrintToString(tally.causes));
}

TEST_F(RequestsTest, LargeCallsKeepTheirPlaceInAPipeline) {
  RawPipeline pipeline(daemon);
  v1::PipelineRequest message;
  Lines tags;
  for (int i = 1; i <= 12; ++i) {
    const std::string body(i % 3 == 0 ? 200'000 : 1, 'x');
    tags.push_back(absl::StrCat(i));
    v1::Call& call = *message.add_calls();
    call = ExecuteCall(Sql("INSERT INTO item(tag, body) VALUES (?1, ?2)", tags.back(), Blob(body)));
    call.set_id(i);
  }
  pipeline.SendMessage(message);
  for (int i = 1; i <= 12; ++i) EXPECT_OK(pipeline.Await(i));
  EXPECT_EQ(Tags(), tags);
}

// The commit's last write is bad, so that all of its time goes on planning.
TEST_F(RequestsTest, OthersAreServedWhileALargeOneIsPlanned) {
  RestartWith({"--max-request-size=32MiB"});
  const v1::Document members = JsonDocument(absl::StrCat("[", Times("{\"a\":1},", 32'000), "1]"));
  const v1::CommitRequest commit =
      CommitOf(At("receipts", "p", "1"),
               {Create(At("t", "p", "1"), members), Create(At("t", "p", "2"), JsonDocument("["))},
               TextDocument("done"));
  Must("SELECT 1");
  // A loop that did the planning would get to about one read for each commit. Each takes far longer
  // than a busy machine holds this thread up.
  Crowd crowd(daemon, {"CommitService/Commit", Wire(commit)}, 10);
  crowd.Await(&Crowd::Tally::sent, 10);
  int reads = 0;
  for (; crowd.tally().ended < 10; ++reads) Must("SELECT 1");
  EXPECT_THAT(crowd.tally().causes, ElementsAre(Key("INVALID_VALUE")));
  EXPECT_GT(reads, 30);
  ReportCount("reads beside the planning", reads);
}

}  // namespace
}  // namespace inkwell::test

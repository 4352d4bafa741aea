#include "tests/support/fixture.h"
#include "tests/support/process_usage.h"
#include "tests/support/raw_calls.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;

using QueryTest = DaemonTest;

int CountRest(RowStream& rows) {
  int count = 0;
  while (rows.Next() != nullptr) ++count;
  return count;
}

TEST_F(QueryTest, ADefaultGrpcClientReadsALargeResult) {
  Must(Counting("INSERT INTO item(body) SELECT zeroblob(8192) FROM n", 3000));
  v1::QueryRequest request;
  *request.mutable_statement() = Sql("SELECT id, body FROM item");
  const auto stub = v1::DatabaseService::NewStub(Connect(daemon));
  grpc::ClientContext context;
  const auto stream = stub->Query(&context, request);
  int count = 0;
  for (v1::QueryResponse message; stream->Read(&message);) {
    EXPECT_EQ(message.columns_size(), count == 0 ? 2 : 0);
    for (const v1::Row& row : message.rows()) {
      ASSERT_EQ(row.values(0).integer(), ++count);
      ASSERT_EQ(row.values(1).blob().size(), 8192U);
    }
  }
  EXPECT_OK(FromGrpcStatus(stream->Finish()));
  EXPECT_EQ(count, 3000);
}

TEST_F(QueryTest, ADefaultGrpcClientGetsAHugeErrorShortened) {
  Must("CREATE TRIGGER no BEFORE INSERT ON item BEGIN SELECT RAISE(ABORT, new.tag); END");
  std::string message = "because ";
  while (message.size() < 100 << 10) message += "é%";  // Each byte takes three in a trailer.
  grpc::ClientContext context;
  v1::ExecuteResponse response;
  const grpc::Status status = v1::DatabaseService::NewStub(Connect(daemon))
                                  ->Execute(&context, Request(InsertTag(message)), &response);
  EXPECT_THAT(FromGrpcStatus(status), FailsSaying(Code::kFailedPrecondition, "because é%"));
}

TEST_F(QueryTest, AnEmptyResultHasItsColumns) {
  RowStream rows = client().Query(Sql("SELECT id, tag FROM item WHERE id = ?1", 1));
  EXPECT_EQ(rows.columns().size(), 2);
  EXPECT_EQ(CountRest(rows), 0);
  EXPECT_OK(rows.status());
}

TEST_F(QueryTest, ARowLargerThanAMessageArrivesWhole) {
  constexpr size_t kBytes = 6 << 20;
  RowStream rows = client().Query(Sql("SELECT zeroblob(?1)", kBytes));
  const v1::Row* row = rows.Next();
  ASSERT_NE(row, nullptr) << rows.status();
  EXPECT_EQ(row->values(0).blob().size(), kBytes);
}

TEST_F(QueryTest, AValueThatFindsNoMemoryIsNeverSentEmpty) {
  Restart({"--max-sql-memory", "1MiB"});
  // SQLite expands the second value only when it is read. The first fills a message.
  RowStream rows =
      client().Query(Sql(Counting("SELECT zeroblob(200000), zeroblob(2000000 + x) FROM n", 3)));
  EXPECT_EQ(CountRest(rows), 0);
  EXPECT_THAT(rows.status(), FailsSaying(Code::kResourceExhausted, "max-sql-memory"));
}

TEST_F(QueryTest, AFailureAfterSomeRowsEndsTheStreamWithIt) {
  RowStream rows = client().Query(
      Sql(Counting("SELECT zeroblob(8192), json(iif(x < 1000, '1', 'bad')) FROM n", 2000)));
  EXPECT_LT(CountRest(rows), 1000);
  EXPECT_THAT(rows.status(), FailsSaying(Code::kInvalidArgument, "JSON"));
}

TEST_F(QueryTest, AnExpectationAppliesToTheWholeStream) {
  RowStream rows = client().Query(Sql("SELECT * FROM item", ExpectRows(1)));
  CountRest(rows);
  EXPECT_THAT(rows.status(), Fails(Code::kFailedPrecondition));
}

TEST_F(QueryTest, AllRowsComeFromOneSnapshot) {
  Must(Counting("INSERT INTO item(id) SELECT x FROM n", 4000));
  RowStream rows = client().Query(Sql("SELECT id, zeroblob(16384) FROM item"));
  ASSERT_NE(rows.Next(), nullptr);
  Must("DELETE FROM item");
  EXPECT_EQ(CountRest(rows), 3999);
  EXPECT_OK(rows.status());
}

TEST_F(QueryTest, AnEndlessResultIsMadeOnlyAsFastAsItIsRead) {
  Restart({"--read-idle-timeout", "300ms"});
  RowStream rows = client().Query(Sql(Counting("SELECT zeroblob(65536) FROM n")));
  ASSERT_NE(rows.Next(), nullptr);
  // Ends well after the idle limit. Unchecked, the stream would have made gigabytes by then.
  EXPECT_THAT(client().Execute(Sql(Counting("SELECT count(*) FROM n")), {absl::Seconds(1)}),
              Fails(Code::kDeadlineExceeded));
  if (MemoryIsMeasurable()) {
    EXPECT_LT(PeakResidentBytes(daemon), 256 << 20);
  }
  EXPECT_LT(CountRest(rows), 2000);
  EXPECT_THAT(rows.status(), Fails(Code::kAborted));
}

TEST_F(QueryTest, CancellationAndDeadlinesFreeTheReader) {
  Restart({"--readers", "2"});
  for (int i = 0; i < 4; ++i) {
    RowStream cancelled = client().Query(Sql(Counting("SELECT zeroblob(65536) FROM n")));
    EXPECT_NE(cancelled.Next(), nullptr);
    RowStream late =
        client().Query(Sql(Counting("SELECT count(*) FROM n")), {absl::Milliseconds(20)});
    CountRest(late);
    EXPECT_THAT(late.status(), Fails(Code::kDeadlineExceeded));
  }
  RowStream rows = client().Query(Sql("SELECT 1"), {absl::Seconds(15)});
  EXPECT_EQ(CountRest(rows), 1) << rows.status();
}

TEST_F(QueryTest, SnapshotsPastTheLimitAreRefused) {
  Restart({"--max-snapshots", "2"});
  std::vector<Transaction> snapshots;
  for (int i = 0; i < 2; ++i) ASSERT_OK(snapshots.emplace_back(client().BeginRead()).Begin());
  EXPECT_THAT(client().BeginRead().Begin(), Fails(Code::kResourceExhausted, "TOO_MANY_SNAPSHOTS"));
  EXPECT_THAT(Rows("SELECT 1"), ElementsAre("1"));
}

TEST_F(QueryTest, SlowScansAndOpenSnapshotsDoNotStarveShortReads) {
  Restart({"--readers", "4"});
  MustExecute(InsertTag("a"));
  const v1::Statement endless = Sql(Counting("SELECT count(*) FROM n"));
  RawPipeline pipeline(daemon);
  std::vector<Transaction> snapshots;
  std::vector<RowStream> streams;
  for (int i = 0; i < 6; ++i) {
    ASSERT_OK(snapshots.emplace_back(client().BeginRead()).Begin());
    streams.push_back(client().Query(Sql(Counting("SELECT zeroblob(65536) FROM n"))));
    ASSERT_NE(streams.back().Next(), nullptr) << streams.back().status();
    pipeline.Send(ExecuteCall(endless, /*timeout_ms=*/60'000));
  }
  pipeline.AwaitArrival();
  for (int i = 0; i < 10; ++i) ASSERT_THAT(Tags(), ElementsAre("a"));
}

}  // namespace
}  // namespace inkwell::test

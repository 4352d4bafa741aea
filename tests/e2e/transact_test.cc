#include <csignal>
#include <thread>

#include "tests/support/fixture.h"
#include "tests/support/raw_calls.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

v1::TransactRequest Step(v1::TransactRequest::Begin begin, v1::Statement statement) {
  v1::TransactRequest request;
  request.set_begin(begin);
  *request.add_statements() = std::move(statement);
  return request;
}
constexpr auto kBeginWrite = v1::TransactRequest::BEGIN_WRITE;
constexpr auto kNoBegin = v1::TransactRequest::BEGIN_UNSPECIFIED;

class TransactTest : public DaemonTest {
 protected:
  // Sends the requests without waiting for replies, and gives the status of the stream.
  absl::Status SendAtOnce(const std::vector<v1::TransactRequest>& requests) {
    const auto stub = v1::DatabaseService::NewStub(Connect(daemon));
    grpc::ClientContext context;
    const auto stream = stub->Transact(&context);
    for (const v1::TransactRequest& request : requests) stream->Write(request);
    stream->WritesDone();
    for (v1::TransactResponse response; stream->Read(&response);) {
      EXPECT_FALSE(response.committed());
    }
    return FromGrpcStatus(stream->Finish());
  }

  // Another process opens a transaction and then gets `signal`.
  void ExpectRollbackAfter(int signal) {
    const auto owner = Process::Spawn({{"grpcurl", "-plaintext", "-d", "@", daemon.address(),
                                        "inkwell.v1.DatabaseService/Transact"}});
    ASSERT_OK(owner);
    ASSERT_OK((*owner)->Write(R"json({"begin": "BEGIN_WRITE",
        "statements": [{"sql": "INSERT INTO item(tag) VALUES ('lost')"}]})json"));
    ASSERT_OK((*owner)->AwaitOutput(Process::kStdout, "rows_changed"));
    (*owner)->Signal(signal);
    ExpectOnlyTheNextWriteLands();
  }

  void ExpectOnlyTheNextWriteLands() {
    MustExecute(InsertTag("next"));
    EXPECT_THAT(Tags(), ElementsAre("next"));
  }

  static absl::Status SelectUntilFailure(Transaction& transaction) {
    while (true) ABSL_RETURN_IF_ERROR(transaction.Execute(Sql("SELECT 1")).status());
  }
};

TEST_F(TransactTest, SeesItsOwnWritesAndKeepsThemOnlyOnCommit) {
  Transaction transaction = client().BeginWrite();
  ASSERT_OK(transaction.Execute(InsertTag("a")));
  EXPECT_OK(
      transaction.Execute(Sql("SELECT * FROM item WHERE id = last_insert_rowid()", ExpectRows(1))));
  transaction.Rollback();
  SendAtOnce({Step(kBeginWrite, InsertTag("never finished"))}).IgnoreError();
  ExpectOnlyTheNextWriteLands();
}

TEST_F(TransactTest, ACommitOnItsWayCannotKeepHalfOfTheWork) {
  v1::TransactRequest commit;
  commit.set_finish(v1::TransactRequest::FINISH_COMMIT);
  EXPECT_THAT(
      SendAtOnce({Step(kBeginWrite, InsertTag("a")), Step(kNoBegin, InsertTag("a")), commit}),
      Fails(Code::kAlreadyExists));
  ExpectOnlyTheNextWriteLands();
}

TEST_F(TransactTest, RequestsOutOfOrderAreRefused) {
  const v1::TransactRequest begin = Step(kBeginWrite, InsertTag("a"));
  v1::TransactRequest recoverable_commit = begin;
  recoverable_commit.set_recoverable(true);
  recoverable_commit.set_finish(v1::TransactRequest::FINISH_COMMIT);
  EXPECT_THAT(SendAtOnce({Step(kNoBegin, InsertTag("a"))}), Fails(Code::kInvalidArgument));
  EXPECT_THAT(SendAtOnce({begin, begin}), Fails(Code::kInvalidArgument));
  EXPECT_THAT(SendAtOnce({recoverable_commit}), Fails(Code::kInvalidArgument));
  ExpectOnlyTheNextWriteLands();
}

TEST_F(TransactTest, SavepointsNest) {
  const std::string outer = "o\"; COMMIT; --";
  Transaction transaction = client().BeginWrite();
  ASSERT_OK(transaction.Execute(InsertTag("kept")));
  ASSERT_OK(transaction.Savepoint(outer));
  ASSERT_OK(transaction.Savepoint("inner"));
  ASSERT_OK(transaction.Execute(InsertTag("undone with the outer one")));
  ASSERT_OK(transaction.Release("inner"));
  ASSERT_OK(transaction.RollbackTo(outer));
  ASSERT_OK(transaction.Execute(InsertTag("released")));
  ASSERT_OK(transaction.Release(outer));
  EXPECT_THAT(Tags(), IsEmpty());
  ASSERT_OK(transaction.Commit());
  EXPECT_THAT(Tags(), ElementsAre("kept", "released"));
}

TEST_F(TransactTest, AnUnknownSavepointEndsTheTransaction) {
  Transaction transaction = client().BeginWrite();
  ASSERT_OK(transaction.Execute(InsertTag("a")));
  EXPECT_THAT(transaction.RollbackTo("absent"), FailsSaying(Code::kInvalidArgument, "absent"));
  ExpectOnlyTheNextWriteLands();
}

TEST_F(TransactTest, ARecoverableFailureUndoesOnlyItsRequest) {
  Transaction transaction = client().BeginWrite();
  ASSERT_OK(transaction.Execute(InsertTag("a")));
  EXPECT_THAT(transaction.TryExecute(Sql("INSERT OR FAIL INTO item(tag) VALUES ('b'), ('a')")),
              Fails(Code::kAlreadyExists));
  EXPECT_THAT(transaction.TryExecute(Sql("nonsense")), Fails(Code::kInvalidArgument));
  ASSERT_OK(transaction.Commit({InsertTag("c")}));
  EXPECT_THAT(Tags(), ElementsAre("a", "c"));
}

TEST_F(TransactTest, AFailureThatRollsEverythingBackIsNotRecoverable) {
  Transaction transaction = client().BeginWrite();
  ASSERT_OK(transaction.Execute(InsertTag("a")));
  EXPECT_FALSE(transaction.TryExecute(Sql("INSERT OR ROLLBACK INTO item(tag) VALUES ('a')")).ok());
  EXPECT_FALSE(transaction.Commit({InsertTag("b")}).ok());
  ExpectOnlyTheNextWriteLands();
}

TEST_F(TransactTest, ADeferredForeignKeyIsCheckedAtTheCommit) {
  Must("CREATE TABLE child(parent REFERENCES item DEFERRABLE INITIALLY DEFERRED)");
  Transaction broken = client().BeginWrite();
  ASSERT_OK(broken.Execute(Sql("INSERT INTO child VALUES (1)")));
  EXPECT_THAT(broken.Commit(), Fails(Code::kFailedPrecondition));

  Transaction mended = client().BeginWrite();
  ASSERT_OK(mended.Execute(Sql("INSERT INTO child VALUES (1)")));
  EXPECT_OK(mended.Commit({InsertTag("parent")}));
  EXPECT_THAT(Rows("SELECT parent FROM child"), ElementsAre("1"));
}

TEST_F(TransactTest, AReadTransactionKeepsTheSnapshotOfItsBegin) {
  MustExecute(InsertTag("old"));
  Transaction snapshot = client().BeginRead();
  ASSERT_OK(snapshot.Begin());
  Must("UPDATE item SET tag = 'new'");
  const auto result = snapshot.Execute(Sql("SELECT tag FROM item"));
  ASSERT_OK(result);
  EXPECT_THAT(ToLines(*result), ElementsAre("old"));
  EXPECT_OK(snapshot.Commit());
}

TEST_F(TransactTest, ContendingTransactionsTakeTurns) {
  Must("INSERT INTO item(body) VALUES (0)");
  const auto increment = [this] {
    for (int i = 0; i < 20; ++i) {
      Transaction transaction = client().BeginWrite();
      const auto seen = transaction.Execute(Sql("SELECT body + 1 FROM item"));
      ASSERT_OK(seen);
      ASSERT_OK(transaction.Commit({Sql("UPDATE item SET body = ?1", seen->rows(0).values(0))}));
    }
  };
  {
    std::array<std::jthread, 6> callers;
    for (std::jthread& caller : callers) caller = std::jthread(increment);
  }
  EXPECT_THAT(Rows("SELECT body FROM item"), ElementsAre("120"));
}

TEST_F(TransactTest, RollsBackWhenItsClientDies) {
  Restart({"--write-idle-timeout", "60s", "--write-contended-timeout", "60s"});
  ExpectRollbackAfter(SIGKILL);
}

TEST_F(TransactTest, RollsBackWhenItsClientFreezes) {
  Restart({"--write-idle-timeout", "200ms", "--write-contended-timeout", "60s"});
  ExpectRollbackAfter(SIGSTOP);
}

TEST_F(TransactTest, RollsBackWhenItsClientStopsReading) {
  Restart({"--write-idle-timeout", "200ms", "--write-contended-timeout", "60s"});
  const auto stub = v1::DatabaseService::NewStub(Connect(daemon));
  grpc::ClientContext context;
  const auto stream = stub->Transact(&context);
  v1::TransactResponse response;
  ASSERT_TRUE(stream->Write(Step(kBeginWrite, InsertTag("lost"))) && stream->Read(&response));
  for (int i = 0; i < 100; ++i) stream->Write(Step(kNoBegin, Sql("SELECT zeroblob(3000000)")));
  ExpectOnlyTheNextWriteLands();
  while (stream->Read(&response)) continue;
  EXPECT_THAT(FromGrpcStatus(stream->Finish()), Fails(Code::kAborted, "TRANSACTION_TIMED_OUT"));
}

TEST_F(TransactTest, AnIdleOwnerIsToldWhyItWasRolledBack) {
  Restart({"--write-idle-timeout", "200ms"});
  Transaction idle = client().BeginWrite({.idle_timeout = absl::Minutes(1)});
  ASSERT_OK(idle.Execute(InsertTag("lost")));
  ExpectOnlyTheNextWriteLands();  // The longer limit holds only while no writer waits.
  EXPECT_THAT(idle.Commit(), FailsSaying(Code::kAborted, "idle"));
}

TEST_F(TransactTest, ALongerIdleLimitHoldsWhileNoWriterWaits) {
  Restart({"--write-idle-timeout", "50ms"});
  Transaction patient = client().BeginWrite({.idle_timeout = absl::Minutes(1)});
  ASSERT_OK(patient.Execute(InsertTag("a")));
  EXPECT_THAT(client().Execute(ReadRequest(Sql(Counting("SELECT count(*) FROM n"))),
                               {absl::Milliseconds(200)}),
              Fails(Code::kDeadlineExceeded));
  EXPECT_OK(patient.Commit());
}

TEST_F(TransactTest, ABusyOwnerGivesWayToWaitingWriters) {
  Restart({"--write-contended-timeout", "200ms"});
  for (const bool one_long_statement : {false, true}) {
    Must("DELETE FROM item");
    Transaction busy = client().BeginWrite();
    ASSERT_OK(busy.Execute(InsertTag("lost")));
    const std::jthread waiter([this] { ExpectOnlyTheNextWriteLands(); });
    EXPECT_THAT(one_long_statement ? busy.Execute(Sql(Counting("SELECT count(*) FROM n"))).status()
                                   : SelectUntilFailure(busy),
                Fails(Code::kAborted, "TRANSACTION_TIMED_OUT"));
  }
}

TEST_F(TransactTest, NoWriteTransactionOutlivesTheTotalLimit) {
  // A limit that a busy machine reaches before the insert is done is tried again, twice as long.
  bool inserted = false;
  for (int limit_ms = 200; !inserted && !HasFailure(); limit_ms *= 2) {
    Restart({"--write-total-timeout", absl::StrCat(limit_ms, "ms")});
    Transaction busy = client().BeginWrite();
    inserted = busy.Execute(InsertTag("lost")).ok();
    EXPECT_THAT(SelectUntilFailure(busy),
                testing::AllOf(Fails(Code::kAborted, "TRANSACTION_TIMED_OUT"),
                               FailsSaying(Code::kAborted, "--write-total-timeout")));
    ASSERT_LT(limit_ms, 10'000);
  }
  ExpectOnlyTheNextWriteLands();
}

TEST_F(TransactTest, AnIdleReadTransactionIsEnded) {
  Restart({"--read-idle-timeout", "100ms"});
  const auto stub = v1::DatabaseService::NewStub(Connect(daemon));
  grpc::ClientContext context;
  const auto stream = stub->Transact(&context);
  v1::TransactResponse response;
  ASSERT_TRUE(stream->Write(Step(v1::TransactRequest::BEGIN_READ, Sql("SELECT 1"))));
  ASSERT_TRUE(stream->Read(&response));
  EXPECT_FALSE(stream->Read(&response));
  EXPECT_THAT(FromGrpcStatus(stream->Finish()), FailsSaying(Code::kAborted, "idle"));
}

}  // namespace
}  // namespace inkwell::test

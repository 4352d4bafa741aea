#include "client/client.h"
#include "tests/support/fixture.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using TransactionTest = DaemonTest;

TEST_F(TransactionTest, RollsBackUnlessCommitted) {
  {
    Transaction forgotten = client().BeginWrite();
    ASSERT_OK(forgotten.Execute(InsertTag("forgotten")));
  }
  Transaction kept = client().BeginWrite();
  ASSERT_OK(kept.Execute(InsertTag("kept")));
  ASSERT_OK(kept.Commit({InsertTag("last")}));
  EXPECT_THAT(kept.Commit(), Fails(Code::kFailedPrecondition, "TRANSACTION_ENDED"));
  EXPECT_THAT(Tags(), ElementsAre("kept", "last"));
}

TEST_F(TransactionTest, CannotCommitAfterAFailure) {
  for (const std::string& bad : {std::string("a"), std::string(32 << 20, 'x')}) {
    Transaction transaction = client().BeginWrite();
    ASSERT_OK(transaction.Execute(InsertTag("a")));
    const absl::Status failure = transaction.Execute(InsertTag(bad)).status();
    EXPECT_FALSE(failure.ok());
    EXPECT_FALSE(transaction.is_open());
    EXPECT_EQ(transaction.Commit(), failure);
  }
  EXPECT_THAT(Tags(), IsEmpty());
}

TEST_F(TransactionTest, TryExecuteAndSavepointsUndoOnlyTheirPart) {
  Transaction transaction = client().BeginWrite();
  ASSERT_OK(transaction.TryExecute(InsertTag("a")));
  EXPECT_THAT(transaction.TryExecute(InsertTag("a")), Fails(Code::kAlreadyExists));
  ASSERT_OK(transaction.Savepoint("inner"));
  ASSERT_OK(transaction.Execute(InsertTag("b")));
  ASSERT_OK(transaction.RollbackTo("inner"));
  ASSERT_OK(transaction.Commit());
  EXPECT_THAT(Tags(), ElementsAre("a"));
}

TEST_F(TransactionTest, AReadKeepsTheSnapshotOfItsBegin) {
  Transaction snapshot = client().BeginRead();
  ASSERT_OK(snapshot.Begin());
  MustExecute(InsertTag("later"));
  EXPECT_THAT(ToLines(snapshot.Execute(Sql("SELECT tag FROM item")).value()), IsEmpty());
}

TEST_F(TransactionTest, BeginsAfterARestart) {
  daemon.Kill();
  ASSERT_OK(daemon.Restart());
  EXPECT_OK(client().BeginWrite().Commit({InsertTag("a")}));
  EXPECT_THAT(Tags(), ElementsAre("a"));
}

TEST_F(TransactionTest, ACommitWithoutAReplyHasAnUnknownOutcome) {
  Transaction transaction = client().BeginWrite();
  ASSERT_OK(transaction.Execute(InsertTag("a")));
  daemon.Kill();
  ASSERT_OK(daemon.Restart());
  EXPECT_THAT(transaction.Commit(), Fails(Code::kUnknown, "OUTCOME_UNKNOWN"));
  EXPECT_THAT(Tags(), IsEmpty());
}

TEST_F(TransactionTest, TheTimeoutCoversTheWaitForTheWriter) {
  Transaction first = client().BeginWrite();
  ASSERT_OK(first.Begin());
  EXPECT_THAT(client().BeginWrite({.timeout = absl::Milliseconds(50)}).Begin(),
              Fails(Code::kDeadlineExceeded));
}

}  // namespace
}  // namespace inkwell::test

// Requests that share a commit behave as if each ran alone.
#include <sys/resource.h>

#include <cstring>

#include "tests/support/fixture.h"
#include "tests/support/raw_calls.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;

MATCHER_P(InsertedRow, rowid, "") {
  *result_listener << (arg.ok() ? arg->ShortDebugString() : arg.status().ToString());
  return arg.ok() && arg->results_size() == 1 && arg->results(0).rows_changed() == 1 &&
         arg->results(0).last_insert_rowid() == rowid;
}

class GroupTest : public DaemonTest {
 protected:
  // Runs `call` in one group between two inserts, and checks that they alone commit, once each.
  absl::Status FailureBetweenNeighbours(const v1::Call& call) {
    Must("DELETE FROM item");
    const v1::Statement count = Sql("INSERT INTO item(body) SELECT count(*) FROM item");
    const auto answers =
        RunAsOneGroup(daemon, {ExecuteCall(InsertTag("before")), call, ExecuteCall(count)});
    EXPECT_THAT(answers[0], InsertedRow(1));
    EXPECT_THAT(answers[2], InsertedRow(2));
    EXPECT_THAT(Rows("SELECT * FROM item"), ElementsAre("1|before|NULL", "2|NULL|1"));
    return answers[1].status();
  }

  // The WAL index counts transactions at this offset.
  uint32_t Commits() {
    uint32_t commits = 0;
    std::memcpy(&commits, &ReadFile(daemon.database() + "-shm").at(8), sizeof commits);
    return commits;
  }

  void LimitFileSize(rlim_t bytes) {
    const rlimit limit{.rlim_cur = bytes, .rlim_max = RLIM_INFINITY};
    ASSERT_EQ(prlimit(daemon.process().pid(), RLIMIT_FSIZE, &limit, nullptr), 0);
  }
};

TEST_F(GroupTest, QueuedWritesShareCommits) {
  const std::vector calls(50, ExecuteCall(Sql("INSERT INTO item DEFAULT VALUES")));
  const uint32_t before = Commits();
  EXPECT_THAT(RunAsOneGroup(daemon, calls), testing::Each(IsOk()));
  EXPECT_THAT(Commits() - before, testing::AllOf(testing::Ge(1U), testing::Le(10U)));
  EXPECT_THAT(Rows("SELECT count(*) FROM item"), ElementsAre("50"));
}

TEST_F(GroupTest, AWriteThatTimesOutFailsAlone) {
  Restart({"--slow-statement", "10ms"});
  const v1::Statement endless = Sql(Counting("INSERT INTO item(body) SELECT x FROM n"));
  // The log tells a write that ran out of time from one that expired in the queue. The shortest
  // deadline can pass in the group, and the longer ones after it has given way to its neighbours.
  for (uint32_t timeout_ms = 25; timeout_ms <= 100 || !daemon.log().contains("TIMED_OUT): WITH");
       timeout_ms *= 2) {
    ASSERT_LT(timeout_ms, 10'000U) << daemon.log();
    EXPECT_THAT(FailureBetweenNeighbours(ExecuteCall(endless, timeout_ms)),
                Fails(Code::kDeadlineExceeded));
  }
}

TEST_F(GroupTest, AConflictFailsAloneWhateverItsResolution) {
  for (const char* resolution : {"ABORT", "FAIL", "ROLLBACK"}) {
    SCOPED_TRACE(resolution);
    const v1::Statement insert =
        Sql(absl::StrCat("INSERT OR ", resolution, " INTO item(tag) VALUES ('x'), ('before')"));
    EXPECT_THAT(FailureBetweenNeighbours(ExecuteCall(insert)), Fails(Code::kAlreadyExists));
    EXPECT_THAT(FailureBetweenNeighbours(ExecuteCall(Request(InsertTag("y"), insert))),
                Fails(Code::kAlreadyExists));
  }
}

TEST_F(GroupTest, ATriggerThatRaisesFailsItsRequestAlone) {
  for (const char* resolution : {"ABORT", "FAIL", "ROLLBACK"}) {
    SCOPED_TRACE(resolution);
    Must(absl::StrCat("CREATE TRIGGER veto AFTER INSERT ON item WHEN new.tag = 'bad' BEGIN ",
                      "SELECT RAISE(", resolution, ", 'vetoed'); END"));
    EXPECT_THAT(FailureBetweenNeighbours(ExecuteCall(InsertTag("bad"))),
                FailsSaying(Code::kFailedPrecondition, "vetoed"));
    Must("DROP TRIGGER veto");
  }
}

TEST_F(GroupTest, AFailedExpectationOrSchemaChangeFailsAlone) {
  EXPECT_THAT(FailureBetweenNeighbours(ExecuteCall(Sql("DELETE FROM item", ExpectRows(5)))),
              Fails(Code::kFailedPrecondition));
  EXPECT_THAT(
      FailureBetweenNeighbours(ExecuteCall(Request(Sql("DROP TABLE item"), InsertTag("x")))),
      Fails(Code::kInvalidArgument));
}

TEST_F(GroupTest, ADeferredForeignKeyIsCheckedForEachRequest) {
  Must("CREATE TABLE child(parent REFERENCES item DEFERRABLE INITIALLY DEFERRED)");
  const v1::Statement orphan = Sql("INSERT INTO child VALUES (7)");
  const v1::Statement parent = Sql("INSERT INTO item(id, tag) VALUES (7, 'parent')");
  for (const v1::Statement& neighbour : {InsertTag("unrelated"), parent}) {
    EXPECT_THAT(RunAsOneGroup(daemon, {ExecuteCall(orphan), ExecuteCall(neighbour)}),
                ElementsAre(Fails(Code::kFailedPrecondition), IsOk()));
  }
  EXPECT_THAT(Tags(), ElementsAre("unrelated", "parent"));
  EXPECT_THAT(Rows("SELECT count(*) FROM child"), ElementsAre("0"));

  Must("DELETE FROM item");
  EXPECT_OK(client().Execute(Request(orphan, parent)));
}

TEST_F(GroupTest, NeighboursShareNoConnectionState) {
  const v1::Statement state =
      Sql("INSERT INTO item(tag) VALUES (concat(changes(), total_changes(), last_insert_rowid()))");
  EXPECT_THAT(RunAsOneGroup(daemon, {ExecuteCall(InsertTag("a")), ExecuteCall(state)}),
              testing::Each(IsOk()));
  EXPECT_THAT(Tags(), ElementsAre("a", "000"));
}

TEST_F(GroupTest, AFullDiskFailsWritesUntilThereIsRoom) {
  ASSERT_NO_FATAL_FAILURE(
      LimitFileSize(std::filesystem::file_size(daemon.database() + "-wal") + (256 << 10)));
  const v1::Statement large =
      Sql("INSERT INTO item(tag, body) VALUES ('large', zeroblob(?1))",
          std::filesystem::file_size(daemon.database() + "-wal") + (1 << 20));
  const auto answers = RunAsOneGroup(
      daemon, {ExecuteCall(InsertTag("a")), ExecuteCall(large), ExecuteCall(InsertTag("b"))});
  EXPECT_THAT(answers, ElementsAre(InsertedRow(1), Fails(Code::kResourceExhausted, "DISK_FULL"),
                                   InsertedRow(2)));
  EXPECT_THAT(Tags(), ElementsAre("a", "b"));
  EXPECT_THAT(client().BeginWrite().Commit({large}), Fails(Code::kResourceExhausted, "DISK_FULL"));

  LimitFileSize(RLIM_INFINITY);
  MustExecute(large);
  daemon.Kill();
  Restart();
  EXPECT_THAT(Tags(), ElementsAre("a", "b", "large"));
}

}  // namespace
}  // namespace inkwell::test

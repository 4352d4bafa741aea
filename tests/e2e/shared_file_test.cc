// The WAL's bound, and other processes that use the same file.
#include <thread>

#include "tests/support/fixture.h"
#include "tests/support/outsider.h"
#include "tests/support/raw_calls.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;

class SharedFileTest : public DaemonTest {
 protected:
  // Writes `mebibytes` in small commits, and returns the largest size that the WAL had.
  uintmax_t WriteSteadily(int mebibytes) {
    uintmax_t largest = 0;
    for (int i = 0; i < mebibytes * 16 && !HasFailure(); ++i) {
      Must("REPLACE INTO item(id, body) VALUES (?1, randomblob(65536))", i % 16);
      largest = std::max(largest, std::filesystem::file_size(daemon.database() + "-wal"));
    }
    return largest;
  }

  void ReadUntilStopped(const std::stop_token& stop, int length) {
    while (!stop.stop_requested()) {
      Transaction snapshot = client().BeginRead();
      absl::Status status;
      for (int i = 0; i < length && status.ok(); ++i) {
        status = snapshot.Execute(Sql("SELECT count(*) FROM item")).status();
      }
      ASSERT_THAT(status, testing::AnyOf(IsOk(), Fails(Code::kAborted, "SNAPSHOT_TOO_OLD")));
    }
  }
};

TEST_F(SharedFileTest, TheWalStaysBoundedUnderOverlappingReaders) {
  Restart({"--max-wal-size", "4MiB"});
  MustExecute(InsertTag("a"));
  RowStream unread = client().Query(Sql(Counting("SELECT zeroblob(65536) FROM n CROSS JOIN item")));
  ASSERT_NE(unread.Next(), nullptr);
  std::vector<std::jthread> readers;
  for (const int length : {11, 23, 37, 53}) {
    readers.emplace_back(
        [=, this](const std::stop_token& stop) { ReadUntilStopped(stop, length); });
  }
  EXPECT_LE(WriteSteadily(32), 4U << 20);
  for (int left = 2000; left > 0 && unread.Next() != nullptr;) --left;
  EXPECT_THAT(unread.status(), Fails(Code::kAborted, "SNAPSHOT_TOO_OLD"));
}

TEST_F(SharedFileTest, AnOutsideSnapshotStallsNoWrite) {
  Restart({"--max-wal-size", "1MiB"});
  Outsider outsider(daemon.database());
  EXPECT_THAT(outsider.Rows("BEGIN; SELECT count(*) FROM item"), ElementsAre("0"));
  EXPECT_GT(WriteSteadily(8), 8U << 20);
  EXPECT_THAT(Rows("SELECT count(*) FROM item"), ElementsAre("16"));

  outsider.Rows("COMMIT");
  WriteSteadily(4);
  EXPECT_LE(std::filesystem::file_size(daemon.database() + "-wal"), 2U << 20);
}

TEST_F(SharedFileTest, WritesWaitForAnOutsideLockUntilTheirOwnDeadline) {
  Outsider snapshot(daemon.database());
  snapshot.Rows("BEGIN; SELECT count(*) FROM item");
  Outsider writer(daemon.database());
  RawPipeline pipeline(daemon);
  for (const uint32_t held_ms : {2000, 50}) {
    writer.Rows("BEGIN IMMEDIATE; DELETE FROM item; INSERT INTO item(tag) VALUES ('outside')");
    const uint64_t patient = pipeline.Send(ExecuteCall(InsertTag("patient")));
    const uint64_t hasty = pipeline.Send(ExecuteCall(InsertTag("hasty"), held_ms));
    pipeline.AwaitArrival();
    EXPECT_THAT(pipeline.Await(hasty), Fails(Code::kDeadlineExceeded));
    writer.Rows("COMMIT");
    EXPECT_OK(pipeline.Await(patient));
    EXPECT_THAT(Tags(), ElementsAre("outside", "patient"));
  }
}

TEST_F(SharedFileTest, TheBusyTimeoutEndsTheWaitForAnOutsideLock) {
  Restart({"--busy-timeout", "1s"});
  Outsider outsider(daemon.database());
  outsider.Rows("BEGIN IMMEDIATE");
  EXPECT_THAT(client().Execute(InsertTag("refused")), Fails(Code::kUnavailable, "BUSY"));
  outsider.Rows("COMMIT");
  MustExecute(InsertTag("next"));
  EXPECT_THAT(Tags(), ElementsAre("next"));
}

TEST_F(SharedFileTest, TheFileStaysAnOrdinarySqliteFile) {
  Outsider outsider(daemon.database());
  outsider.Rows("PRAGMA user_version = 7; CREATE TABLE theirs(x); INSERT INTO theirs VALUES (1)");
  Must("INSERT INTO theirs SELECT x + 1 FROM theirs");
  v1::Template definition;
  definition.set_name("one");
  definition.set_sql("SELECT 1");
  ASSERT_OK(client().RegisterTemplate(definition));
  Restart();
  EXPECT_THAT(outsider.Rows("SELECT x FROM theirs; PRAGMA user_version; PRAGMA journal_mode; "
                            "PRAGMA integrity_check"),
              ElementsAre("1", "2", "7", "wal", "ok"));
}

}  // namespace
}  // namespace inkwell::test

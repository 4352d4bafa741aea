// The bound on the size of the WAL.
#include <thread>

#include "tests/support/fixture.h"
#include "tests/support/outsider.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;

class WalTest : public DaemonTest {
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

TEST_F(WalTest, TheWalStaysBoundedUnderOverlappingReaders) {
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

TEST_F(WalTest, AnOutsideSnapshotStallsNoWrite) {
  Restart({"--max-wal-size", "1MiB"});
  Outsider outsider(daemon.database());
  EXPECT_THAT(outsider.Rows("BEGIN; SELECT count(*) FROM item"), ElementsAre("0"));
  EXPECT_GT(WriteSteadily(8), 8U << 20);
  EXPECT_THAT(Rows("SELECT count(*) FROM item"), ElementsAre("16"));

  outsider.Rows("COMMIT");
  WriteSteadily(4);
  EXPECT_LE(std::filesystem::file_size(daemon.database() + "-wal"), 2U << 20);
}

}  // namespace
}  // namespace inkwell::test

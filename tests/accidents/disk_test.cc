// A disk that is small, full or damaged.
#include <sys/resource.h>

#include <filesystem>
#include <fstream>
#include <ranges>

#include "tests/support/fixture.h"

namespace inkwell::test {
namespace {

int Occurrences(const std::string& text, std::string_view part) {
  return std::ranges::distance(std::views::split(text, part)) - 1;
}

class DiskTest : public DaemonTest {
 protected:
  void LimitFileSize(rlim_t bytes) {
    const rlimit limit{bytes, RLIM_INFINITY};
    ASSERT_EQ(prlimit(daemon.process().pid(), RLIMIT_FSIZE, &limit, nullptr), 0);
  }
};

TEST(SmallDiskTest, TheWalLeavesRoomForTheDatabase) {
  const TempDirectory directory;
  const std::string disk = directory.File("disk");
  const std::string address = "unix:" + directory.File("test.sock");
  std::filesystem::create_directory(disk);
  const auto on_small_disk = [&](const Lines& program) {
    Command command{{"unshare", "--map-root-user", "--mount", "sh", "-c",
                     R"(mount -t tmpfs -o size=8m none "$0" && exec "$@")", disk}};
    command.arguments.append_range(program);
    return command;
  };
  if (const Outcome tried = RunCommand(on_small_disk({"true"})); tried.exit_code != 0) {
    GTEST_SKIP() << "this machine lets the test mount no disk: " << tried.err;
  }
  const auto daemon = *Process::Spawn(
      on_small_disk({kDaemonProgram, "--database", disk + "/test.db", "--listen", address}));
  ASSERT_OK(daemon->AwaitOutput(Process::kStderr, kReadyLog));
  Client client({.address = address});
  ASSERT_OK(client.Execute(
      Request(Sql("CREATE TABLE counter AS SELECT 0 AS n"), Sql("CREATE TABLE filler(bytes)"))));
  // The database grows meanwhile, so a WAL that had filled the disk could never be copied.
  for (int i = 0; i < 3000; ++i) {
    ASSERT_OK(client.Execute(Request(Sql("UPDATE counter SET n = n + 1"),
                                     Sql("INSERT INTO filler VALUES (zeroblob(1000))"))))
        << "write " << i;
  }
}

TEST_F(DiskTest, AWalThatMeetsAQuotaIsReused) {
  MustExecute(InsertTag("a"));
  LimitFileSize(2 << 20);
  for (int i = 0; i < 300 && !HasFailure(); ++i) Must("UPDATE item SET body = randomblob(20000)");
  EXPECT_THAT(daemon.log(), testing::Not(testing::HasSubstr("DISK_FULL")));
}

TEST_F(DiskTest, AFullDiskIsLoggedOnce) {
  LimitFileSize(2 << 20);
  for (int i = 0; i < 3; ++i) {
    EXPECT_THAT(Try("INSERT INTO item(body) VALUES (randomblob(3000000))"),
                Fails(Code::kResourceExhausted, "DISK_FULL"));
  }
  LimitFileSize(RLIM_INFINITY);
  Must("INSERT INTO item(body) VALUES (randomblob(3000000))");
  daemon.Stop();
  EXPECT_EQ(Occurrences(daemon.log(), "free some space"), 1) << daemon.log();
}

TEST_F(DiskTest, ADamagedPageIsLoggedOnce) {
  MustExecute(InsertTag("a"));
  const int root = std::stoi(Rows("SELECT rootpage FROM sqlite_schema WHERE name = 'item'").at(0));
  daemon.Stop();
  std::fstream(daemon.database()).seekp((root - 1) * 4096) << "not a page";
  Restart();
  EXPECT_THAT(Try("SELECT body FROM item WHERE id = 1"), Fails(Code::kDataLoss, "CORRUPT"));
  EXPECT_THAT(client().BeginRead().Execute(Sql("SELECT * FROM item")), Fails(Code::kDataLoss));
  EXPECT_THAT(client().Execute(InsertTag("b")), Fails(Code::kDataLoss));
  daemon.Stop();
  EXPECT_EQ(Occurrences(daemon.log(), "run `inkwell check`"), 1) << daemon.log();
}

}  // namespace
}  // namespace inkwell::test

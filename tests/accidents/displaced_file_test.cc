// Files that are deleted, moved or replaced under a running daemon.
#include <csignal>
#include <filesystem>

#include "tests/support/fixture.h"
#include "tests/support/outsider.h"

namespace inkwell::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

class DisplacedFileTest : public DaemonTest {
 protected:
  void SetUp() override {
    DaemonTest::SetUp();
    MustExecute(InsertTag("kept"));
  }

  // Nothing is served, whichever way a call takes.
  void ExpectHalted(const std::string& file) {
    EXPECT_THAT(client().Execute(InsertTag("lost")), FailsSaying(Code::kUnavailable, file));
    ASSERT_OK(daemon.process().AwaitOutput(Process::kStderr, "critical WRITER_HALTED: " + file));
    EXPECT_THAT(client().BeginWrite().Commit({InsertTag("lost")}), Fails(Code::kUnavailable));
    EXPECT_THAT(Try("SELECT tag FROM item WHERE id = 1"), FailsSaying(Code::kUnavailable, file));
    EXPECT_THAT(client().BeginRead().Begin(), FailsSaying(Code::kUnavailable, file));
    EXPECT_EQ(Inkwell({"backup", elsewhere.File("late.db")}).exit_code, 1);
    const Outcome health = Inkwell({"health"});
    EXPECT_EQ(health.exit_code, 1);
    EXPECT_THAT(health.err, HasSubstr("NOT_SERVING"));
  }

  static Lines TagsIn(const std::string& path) {
    Outsider outsider(path);
    EXPECT_THAT(outsider.Rows("PRAGMA integrity_check"), ElementsAre("ok"));
    return outsider.Rows("SELECT tag FROM item ORDER BY id");
  }

  Outcome RunSecondDaemon() {
    return RunCommand({{kDaemonProgram, "--database", daemon.database(), "--listen",
                        "unix:" + elsewhere.File("second.sock")}});
  }

  TempDirectory elsewhere;
};

TEST_F(DisplacedFileTest, AHealthyDaemonSaysSo) {
  const Outcome health = Inkwell({"health"});
  EXPECT_EQ(health.exit_code, 0) << health.err;
  EXPECT_EQ(health.out, "serving\n");
}

TEST_F(DisplacedFileTest, ADeletedDatabaseTakesNoWriteAndIsNotMadeAnew) {
  fs::remove(daemon.database());
  ExpectHalted(daemon.database());
  EXPECT_EQ(daemon.Stop(), 0);
  EXPECT_THAT(RunSecondDaemon().err, HasSubstr("is missing, but"));
  EXPECT_FALSE(fs::exists(daemon.database()));
  fs::remove(daemon.database() + "-wal");
  Restart();
}

TEST_F(DisplacedFileTest, AMovedDatabaseKeepsEveryAcknowledgedWrite) {
  fs::rename(daemon.database(), elsewhere.File("moved.db"));
  ExpectHalted(daemon.database());
  EXPECT_THAT(TagsIn(elsewhere.File("moved.db")), ElementsAre("kept"));
}

TEST_F(DisplacedFileTest, AStopRightAfterAMoveLeavesTheFileWhole) {
  fs::rename(daemon.database(), elsewhere.File("moved.db"));
  EXPECT_EQ(daemon.Stop(), 0);
  EXPECT_THAT(TagsIn(elsewhere.File("moved.db")), ElementsAre("kept"));
}

TEST_F(DisplacedFileTest, ALostSidecarLosesNoAcknowledgedWrite) {
  for (const char* suffix : {"-wal", "-shm"}) {
    MustExecute(InsertTag(suffix));
    const Lines acknowledged = Tags();
    fs::remove(daemon.database() + suffix);
    ExpectHalted(daemon.database() + suffix);
    daemon.Kill();
    Restart();
    EXPECT_EQ(Tags(), acknowledged);
  }
}

TEST_F(DisplacedFileTest, ABackupThatIsRenamedOverItStaysUntouched) {
  const std::string backup = elsewhere.File("backup.db");
  Must("INSERT INTO item(tag, body) VALUES ('large', zeroblob(500000))");
  ASSERT_EQ(Inkwell({"backup", backup}).exit_code, 0);
  const std::string bytes = ReadFile(backup);
  Must("DELETE FROM item");
  ASSERT_OK(client().Vacuum());
  MustExecute(InsertTag("after the backup"));
  fs::rename(backup, daemon.database());
  ExpectHalted(daemon.database());
  EXPECT_TRUE(ReadFile(daemon.database()) == bytes);
  EXPECT_THAT(TagsIn(daemon.database()), ElementsAre("kept", "large"));
  Restart();
  EXPECT_THAT(Tags(), ElementsAre("kept", "large"));
}

TEST_F(DisplacedFileTest, AWalThatCannotBeEmptiedIsKeptFromTheNewcomer) {
  const std::string backup = elsewhere.File("backup.db");
  ASSERT_EQ(Inkwell({"backup", backup}).exit_code, 0);
  Transaction snapshot = client().BeginRead();
  ASSERT_OK(snapshot.Begin());
  MustExecute(InsertTag("after the backup"));
  fs::rename(backup, daemon.database());
  ExpectHalted(daemon.database());
  EXPECT_THAT(daemon.log(), HasSubstr("the last commits of the displaced database are in"));
  EXPECT_THAT(TagsIn(daemon.database()), ElementsAre("kept"));
}

TEST_F(DisplacedFileTest, AnOpenTransactionDoesNotCommit) {
  Transaction open = client().BeginWrite();
  ASSERT_OK(open.Execute(InsertTag("lost")));
  fs::rename(daemon.database(), elsewhere.File("moved.db"));
  EXPECT_THAT(open.Commit(), Fails(Code::kUnavailable, "WRITER_HALTED"));
  EXPECT_THAT(TagsIn(elsewhere.File("moved.db")), ElementsAre("kept"));
}

TEST_F(DisplacedFileTest, ASecondDaemonDoesNotShareTheWal) {
  const std::string backup = elsewhere.File("backup.db");
  ASSERT_EQ(Inkwell({"backup", backup}).exit_code, 0);
  Transaction open = client().BeginWrite();  // It keeps the first daemon from tidying up.
  ASSERT_OK(open.Begin());
  fs::rename(backup, daemon.database());
  const Outcome second = RunSecondDaemon();
  EXPECT_EQ(second.exit_code, 1);
  EXPECT_THAT(second.err, HasSubstr("another daemon is already serving"));
}

TEST_F(DisplacedFileTest, ADeletedSocketIsLoggedOnce) {
  constexpr char kLog[] = "was deleted or replaced, so no new client can connect";
  fs::remove(daemon.socket());
  ASSERT_OK(daemon.process().AwaitOutput(Process::kStderr, kLog));
  daemon.process().Signal(SIGHUP);
  EXPECT_THAT(Tags(), ElementsAre("kept"));
  daemon.Stop();
  EXPECT_EQ(daemon.log().find(kLog), daemon.log().rfind(kLog));
}

}  // namespace
}  // namespace inkwell::test

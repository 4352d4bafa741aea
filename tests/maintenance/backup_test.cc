#include <sys/inotify.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "tests/maintenance/maintenance_fixture.h"

namespace inkwell::test {
namespace {

namespace fs = std::filesystem;

class BackupTest : public MaintenanceTest {
 protected:
  // One that has had its first message, and is not read further.
  std::unique_ptr<Stream<v1::BackupResponse>> StalledBackup() {
    auto stream = client().Backup();
    v1::BackupResponse first;
    EXPECT_TRUE(stream->Read(first)) << stream->status();
    return stream;
  }

  // The size so far of the copy that the daemon has open, if it has one.
  std::optional<uintmax_t> SizeOfCopy() {
    std::error_code gone;
    for (const auto& entry :
         fs::directory_iterator(absl::StrCat("/proc/", daemon.process().pid(), "/fd"))) {
      if (!fs::read_symlink(entry, gone).string().contains("inkwell-partial")) continue;
      const uintmax_t size = fs::file_size(entry, gone);
      if (!gone) return size;
    }
    return std::nullopt;
  }
  bool DaemonHoldsACopy() { return SizeOfCopy().has_value(); }

  static Outcome Restore(const std::string& from, const std::string& to) {
    return RunCommand({{kCommandProgram, "restore", from, to}});
  }

  const std::string restored = shelf.File("restored.db");
};

TEST_F(BackupTest, ALargeBackupDuringTransfersBalances) {
  Must("CREATE TABLE debit AS SELECT 0 AS amount");
  Fill(100);
  Must("CREATE TABLE credit AS SELECT 0 AS amount");
  Restart({"--max-wal-size", "1048576"});
  int transfers = 0;
  const auto transfer = [&] {
    EXPECT_OK(client().Execute(Request(Sql("UPDATE debit SET amount = amount - 1"),
                                       Sql("UPDATE credit SET amount = amount + 1"))));
    ++transfers;
  };
  // The first transfer that began after the copy did, and committed before half of it was made. A
  // busy machine may need several backups for one.
  int overlapping = 0;
  for (int backups = 0; overlapping == 0; ++backups) {
    ASSERT_LT(backups, 10) << "no write commits while the daemon copies";
    fs::remove(backup);
    transfer();
    const std::jthread teller([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        const bool began = DaemonHoldsACopy();
        transfer();
        const bool early = SizeOfCopy().value_or(UINTMAX_MAX) < 50'000'000;
        if (began && early && overlapping == 0) overlapping = transfers;
      }
    });
    const Outcome outcome = Inkwell({"backup", backup});
    ASSERT_THAT(outcome, Succeeds());
    EXPECT_EQ(outcome.err, "");
  }
  EXPECT_EQ(shelf.List(), Lines{"backup.db"});
  EXPECT_EQ(fs::status(backup).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(Outsider(backup).Rows(
                absl::StrCat("SELECT debit.amount + credit.amount, credit.amount BETWEEN 1 AND ",
                             overlapping - 1, ", (SELECT count(*) FROM item) FROM debit, credit")),
            Lines{"0|1|1000"});
}

TEST_F(BackupTest, StalledBackupsAreFewHoldNoWalAndLeaveNothing) {
  Fill(40);
  const Lines files = daemon.directory().List();
  auto first = StalledBackup();
  auto second = StalledBackup();
  EXPECT_TRUE(DaemonHoldsACopy());
  EXPECT_THAT(Inkwell({"backup", backup}), ExitsSaying("TOO_MANY_BACKUPS"));
  MustExecute(InsertTag("later"));
  EXPECT_EQ(client().Checkpoint().value().wal_bytes(), 0);

  first.reset();
  second.reset();
  while (DaemonHoldsACopy()) Must("SELECT 1");
  EXPECT_EQ(shelf.List(), Lines{});

  first = StalledBackup();
  daemon.Kill();
  EXPECT_EQ(daemon.directory().List(), files);
  Restart();
  first = StalledBackup();
  EXPECT_EQ(daemon.Stop(), 0);
  EXPECT_EQ(daemon.directory().List(), Lines{"test.db"});
  for (v1::BackupResponse message; first->Read(message);) EXPECT_EQ(message.sha256(), "");
  EXPECT_FALSE(first->status().ok());
  Restart();
}

TEST_F(BackupTest, AnInterruptedCommandLeavesNothing) {
  daemon.Freeze();
  for (const int signal : {SIGINT, SIGTERM}) {
    const int watcher = inotify_init1(IN_CLOEXEC);
    inotify_add_watch(watcher, shelf.path().c_str(), IN_CREATE);
    const auto command =
        Process::Spawn({{kCommandProgram, "backup", backup, "--address", daemon.address()}})
            .value();
    char event[512];
    EXPECT_GT(read(watcher, event, sizeof(event)), 0);
    close(watcher);
    command->Signal(signal);
    EXPECT_THAT(command->Wait(), ExitsSaying("interrupted"));
    EXPECT_EQ(shelf.List(), Lines{});
  }
  daemon.Thaw();
}

TEST_F(BackupTest, TheNameIsTheCommandsAloneAndIsNeverOverwritten) {
  fs::create_directory(shelf.File("below"));
  const Lines files = daemon.directory().List();
  const Command command{
      .arguments = {fs::absolute(kCommandProgram), "backup", "../x", "--address", daemon.address()},
      .directory = shelf.File("below")};
  EXPECT_THAT(RunCommand(command), Succeeds());
  const std::string bytes = ReadFile(shelf.File("x"));
  MustExecute(InsertTag("later"));
  EXPECT_THAT(RunCommand(command), ExitsSaying("PATH_TAKEN"));
  EXPECT_EQ(ReadFile(shelf.File("x")), bytes);
  EXPECT_EQ(shelf.List(), (Lines{"below", "x"}));
  EXPECT_EQ(daemon.directory().List(), files);
}

TEST_F(BackupTest, AFindingStopsABackupAndARestoreUnlessAccepted) {
  AddOrphan();
  EXPECT_THAT(Inkwell({"backup", backup}), ExitsSaying("without a parent"));
  EXPECT_EQ(shelf.List(), Lines{});
  EXPECT_THAT(Inkwell({"backup", backup, "--accept-findings"}), Succeeds());
  EXPECT_THAT(Restore(backup, restored), ExitsSaying("without a parent"));
  EXPECT_EQ(shelf.List(), Lines{"backup.db"});
  ASSERT_THAT(RunCommand({{kCommandProgram, "restore", backup, restored, "--accept-findings"}}),
              Succeeds());
  EXPECT_EQ(Outsider(restored).Rows("PRAGMA foreign_key_check").size(), 1);
}

TEST_F(BackupTest, ARestoreKeepsTheBackupAndRefusesOldCursors) {
  v1::ExecuteRequest request = Request(InsertTag("kept"));
  *request.add_emit() = EnvelopeOf("a", "event", "");
  ASSERT_OK(client().Execute(request));
  v1::ReadOutboxRequest cursor;
  cursor.set_epoch(client().ReadOutbox(cursor).value().epoch());
  ASSERT_THAT(Inkwell({"backup", backup}), Succeeds());
  MustExecute(InsertTag("lost"));
  const std::string bytes = ReadFile(backup);

  ASSERT_EQ(daemon.Stop(), 0);
  fs::remove(daemon.database());
  ASSERT_THAT(Restore(backup, daemon.database()), Succeeds());
  EXPECT_EQ(daemon.directory().List(), Lines{"test.db"});
  EXPECT_EQ(shelf.List(), Lines{"backup.db"});
  EXPECT_EQ(ReadFile(backup), bytes);
  Restart();
  EXPECT_EQ(Tags(), Lines{"kept"});
  EXPECT_THAT(client().ReadOutbox(cursor), Fails(Code::kFailedPrecondition, "WRONG_EPOCH"));
}

TEST_F(BackupTest, ARestoreTakesAPlainFileButNoTakenPath) {
  Outsider(backup).Rows("CREATE TABLE t(x); INSERT INTO t VALUES (1)");
  for (const char* suffix : {"", "-wal", "-shm", "-journal"}) {
    WriteFile(restored + suffix, "mine");
    EXPECT_THAT(Restore(backup, restored), ExitsSaying("PATH_TAKEN"));
    EXPECT_EQ(ReadFile(restored + suffix), "mine");
    fs::remove(restored + suffix);
  }
  EXPECT_THAT(Restore(backup, restored), Succeeds());
  EXPECT_EQ(Outsider(restored).Rows("SELECT x FROM t"), Lines{"1"});
}

TEST_F(BackupTest, ARestoreRefusesWhatIsNotAWholeDatabase) {
  Fill(1);
  EXPECT_THAT(Restore(daemon.database(), restored), ExitsSaying("is incomplete without"));
  ASSERT_THAT(Inkwell({"backup", backup}), Succeeds());
  fs::resize_file(backup, 500'000);
  EXPECT_THAT(Restore(backup, restored), ExitsSaying("CORRUPT"));
  fs::resize_file(backup, 0);
  EXPECT_THAT(Restore(backup, restored), ExitsSaying("not a database"));
  Damage();
  EXPECT_THAT(Restore(daemon.database(), restored), ExitsSaying("CHECK_FAILED"));
  EXPECT_EQ(shelf.List(), Lines{"backup.db"});
  Restart();
}

}  // namespace
}  // namespace inkwell::test

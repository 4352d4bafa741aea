#include <absl/synchronization/notification.h>

#include <filesystem>
#include <map>

#include "tests/support/fixture.h"
#include "tests/support/outsider.h"

namespace inkwell::test {
namespace {

using testing::HasSubstr;

class StatusTest : public DaemonTest {
 protected:
  v1::GetStatusResponse Status() { return client().GetStatus().value(); }

  v1::GetStatusResponse AwaitStatus(absl::FunctionRef<bool(const v1::GetStatusResponse&)> wanted) {
    v1::GetStatusResponse status = Status();
    while (!wanted(status)) status = Status();
    return status;
  }

  void WriteBlob(int bytes) { Must("INSERT INTO item(body) VALUES (randomblob(?1))", bytes); }
};

TEST_F(StatusTest, AnswersWhileTheWriterAndThePoolAreBusy) {
  Restart({"--readers", "1", "--max-snapshots", "1", "--write-idle-timeout", "1m"});
  Transaction reader = client().BeginRead();
  ASSERT_OK(reader.Execute(Sql("SELECT * FROM item")));
  Transaction writer = client().BeginWrite();
  ASSERT_OK(writer.Execute(InsertTag("first")));
  absl::Notification written;
  client().Execute(Request(InsertTag("queued")), [&](const auto&) { written.Notify(); });
  {
    // With no place for another long read, the first of these keeps the second waiting.
    Client other({.address = daemon.address()});
    const auto endless = Request(Sql(Counting("SELECT count(*) FROM n")));
    for (int i = 0; i < 2; ++i) other.Execute(endless, [](const auto&) {});
    const auto busy = AwaitStatus([](const auto& now) {
      return now.queued_writes() > 0 && now.queued_reads() > 0 && now.oldest_reader_ms() > 0;
    });
    EXPECT_GT(busy.queued_write_bytes(), 0);
    EXPECT_EQ(busy.queued_reads(), 1);
    EXPECT_EQ(busy.running_reads(), 2);
    EXPECT_EQ(busy.open_write_transactions(), 1);
    EXPECT_EQ(busy.open_read_transactions(), 1);
  }
  EXPECT_OK(writer.Commit());
  reader.Rollback();
  written.WaitForNotification();
  const auto idle = AwaitStatus([](const auto& now) { return now.running_reads() == 0; });
  EXPECT_EQ(idle.open_write_transactions(), 0);
  EXPECT_EQ(idle.open_read_transactions(), 0);
  EXPECT_EQ(idle.oldest_reader_ms(), 0);
}

TEST_F(StatusTest, TellsGivenSettingsFromDefaults) {
  Restart({"--durability", "normal", "--slow-statement", "3s"});
  const v1::GetStatusResponse status = Status();
  std::map<std::string, std::pair<std::string, bool>> settings;
  for (const v1::Setting& setting : status.settings()) {
    settings[setting.name()] = {setting.value(), setting.is_default()};
  }
  EXPECT_THAT(settings["slow-statement"], testing::Pair("3s", false));
  EXPECT_THAT(settings["default-deadline"], testing::Pair("15s", true));
  EXPECT_EQ(status.profile(), "sqlite.file-wal-normal/v1");
  EXPECT_EQ(Lines{status.engine_version()}, Rows("SELECT sqlite_version()"));
  EXPECT_EQ(status.file_bytes(), std::filesystem::file_size(daemon.database()));

  const Outcome shown = Inkwell({"status"});
  EXPECT_EQ(shown.exit_code, 0) << shown.err;
  EXPECT_THAT(shown.out, testing::ContainsRegex("slow-statement +given +3s"));
  EXPECT_THAT(shown.out, testing::ContainsRegex("default-deadline +default +15s"));
  EXPECT_THAT(Inkwell({"status", "--format", "json"}).out,
              HasSubstr(R"({"status":"open_write_transactions","value":0})"));
}

TEST_F(StatusTest, GivesTheLatestMigrationOfEachModule) {
  v1::ApplyMigrationsRequest request;
  request.set_module("prices");
  for (int version = 1; version <= 2; ++version) {
    v1::Migration& migration = *request.add_migrations();
    migration.set_version(version);
    migration.add_statements(absl::StrCat("CREATE TABLE t", version, "(x)"));
  }
  ASSERT_OK(client().ApplyMigrations(request));
  const v1::GetStatusResponse status = Status();
  ASSERT_EQ(status.modules_size(), 1);
  EXPECT_EQ(status.modules(0).module(), "prices");
  EXPECT_EQ(status.modules(0).version(), 2);
}

TEST_F(StatusTest, NamesWhatKeepsTheWalPastItsLimit) {
  Restart({"--max-wal-size", "1MiB"});
  EXPECT_EQ(Status().wal_held_by(), "");
  {
    Transaction large = client().BeginWrite();
    ASSERT_OK(large.Commit({Sql("INSERT INTO item(body) VALUES (randomblob(2000000))")}));
    EXPECT_GT(Status().wal_bytes(), 2'000'000);
    EXPECT_EQ(Status().wal_held_by(), "a large transaction");
  }
  WriteBlob(10);
  Outsider outsider(daemon.database());
  outsider.Rows("BEGIN; SELECT count(*) FROM item");
  WriteBlob(2'000'000);
  WriteBlob(10);  // It follows the attempt at a checkpoint.
  EXPECT_EQ(Status().wal_held_by(), "another process");
}

}  // namespace
}  // namespace inkwell::test

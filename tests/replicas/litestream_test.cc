#include <absl/strings/str_split.h>

#include <array>
#include <fstream>

#include "tests/replicas/replica_fixture.h"
#include "tests/support/outsider.h"

namespace inkwell::test {
namespace {

constexpr char kShippedConfiguration[] = "deploy/litestream/litestream.yml";

class LitestreamTest : public ReplicaTest {
 protected:
  // With a replica in this test's directory.
  Command Litestream(const std::string& verb, const Lines& arguments = {},
                     const std::string& configuration = kShippedConfiguration) {
    Command command{.arguments = {"litestream", verb, "-config", configuration},
                    .environment = {"INKWELL_DATABASE=" + daemon.database(),
                                    "LITESTREAM_REPLICA_URL=file://" + elsewhere.File("replica")}};
    command.arguments.append_range(arguments);
    return command;
  }

  // The Litestream of tools/env is older than docs/operations/replicas.md asks for, and loses
  // writes that land during a checkpoint of its own.
  std::string ConfigurationWithoutCheckpoints() {
    const std::string path = elsewhere.File("litestream.yml");
    std::ofstream(path)
        << ReadFile(kShippedConfiguration)
        << "    min-checkpoint-page-count: 100000000\n    checkpoint-interval: 0s\n";
    return path;
  }

  // It sends what is left before it exits.
  static void StopLitestream(Process& litestream) {
    litestream.Signal(SIGTERM);
    const Outcome outcome = litestream.Wait();
    EXPECT_EQ(outcome.exit_code, 0) << outcome.out << outcome.err;
    bool stopping = false;
    for (const std::string_view line : absl::StrSplit(outcome.out + outcome.err, '\n')) {
      stopping |= line.contains("signal received");
      if (stopping && line.contains("compaction failed")) continue;  // That loses nothing.
      EXPECT_THAT(line, testing::Not(testing::HasSubstr("level=ERROR")));
    }
  }

  Outcome RestoreTo(const std::string& path) {
    return RunCommand(Litestream("restore", {"-o", path, daemon.database()}));
  }

  // Litestream counts here after each of its checkpoints.
  int WritesByLitestream() {
    const auto result = Try("SELECT coalesce(max(seq), 0) FROM _litestream_seq");
    return result.ok() ? std::stoi(ToLines(*result).at(0)) : 0;
  }
};

TEST_F(LitestreamTest, EveryWriteUnderLoadIsRestoredAndServed) {
  std::array<int, 8> acknowledged{};
  std::vector<std::jthread> writers;
  writers.reserve(acknowledged.size());
  for (size_t writer = 0; writer < acknowledged.size(); ++writer) {
    writers.emplace_back([&, writer](const std::stop_token& stop) {
      for (int& count = acknowledged[writer]; !stop.stop_requested(); ++count) {
        ASSERT_OK(client().Execute(InsertTag(absl::StrCat(writer, ":", count))));
      }
    });
  }
  auto litestream =
      Process::Spawn(Litestream("replicate", {}, ConfigurationWithoutCheckpoints())).value();
  const std::string older = elsewhere.File("older.db");
  ASSERT_TRUE(Eventually([&] { return RestoreTo(older).exit_code == 0; }))
      << litestream->output(Process::kStdout);
  // More than its first copy has.
  const auto count = [&] { return std::stoi(Rows("SELECT count(*) FROM item").at(0)); };
  ASSERT_TRUE(Eventually([&, enough = count() + 1000] { return count() >= enough; }));
  writers.clear();
  StopLitestream(*litestream);

  // Enough for Litestream to checkpoint when it starts.
  Must("INSERT INTO item(tag, body) VALUES ('large', randomblob(5000000))");
  const int before_checkpoint = WritesByLitestream();
  litestream = Process::Spawn(Litestream("replicate")).value();
  ASSERT_TRUE(Eventually([&] { return WritesByLitestream() > before_checkpoint; }))
      << litestream->output(Process::kStdout);
  Must("INSERT INTO item(tag) VALUES ('last')");
  daemon.Kill();
  StopLitestream(*litestream);
  for (const std::string& name : daemon.directory().List()) {
    std::filesystem::remove_all(daemon.directory().File(name));
  }
  const std::string newer = elsewhere.File("newer.db");
  const Outcome restored = RestoreTo(newer);
  ASSERT_EQ(restored.exit_code, 0) << restored.out << restored.err;
  EXPECT_EQ(Outsider(newer).Rows("PRAGMA integrity_check"), Lines{"ok"});

  std::filesystem::rename(older, daemon.database());
  ASSERT_NO_FATAL_FAILURE(RestartReadOnly());
  EXPECT_EQ(Rows("SELECT count(*) > 0, sum(tag = 'last') FROM item"), Lines{"1|0"});
  Publish(newer);
  ASSERT_OK(AwaitLog("switched to a new copy"));
  EXPECT_EQ(Rows("SELECT tag FROM item WHERE tag = 'last'"), Lines{"last"});
  for (size_t writer = 0; writer < acknowledged.size(); ++writer) {
    // Tags are unique, so the count tells that none is missing.
    EXPECT_EQ(Rows("SELECT count(*) FROM item WHERE tag GLOB ?1", absl::StrCat(writer, ":*")),
              Lines{absl::StrCat(acknowledged[writer])});
  }
}

// Litestream's last frame is then still in the file, after the frames of the new WAL.
TEST_F(LitestreamTest, WritesWhileItIsStoppedSurviveARestartOfTheWal) {
  const auto replicate_all = [&] {
    const auto litestream = Process::Spawn(Litestream("replicate")).value();
    const std::string copy = elsewhere.File("copy.db");
    ASSERT_TRUE(Eventually([&] {
      std::filesystem::remove(copy);
      return RestoreTo(copy).exit_code == 0 &&
             Outsider(copy).Run("SELECT * FROM counter").value_or(Lines()) ==
                 Rows("SELECT * FROM counter");
    })) << litestream->output(Process::kStdout);
    StopLitestream(*litestream);
    EXPECT_EQ(Outsider(copy).Rows("SELECT tag FROM item ORDER BY id"), Tags());
  };
  const auto wal_salt = [&] { return ReadFile(daemon.database() + "-wal").substr(16, 8); };
  Must("CREATE TABLE counter AS SELECT 0 AS n");
  for (const bool checkpoint_is_ours : {true, false}) {
    Restart({"--max-wal-size", "1MiB"});
    for (int i = 0; i < 15; ++i) Must("UPDATE counter SET n = n + 1");
    ASSERT_NO_FATAL_FAILURE(replicate_all());
    MustExecute(InsertTag(checkpoint_is_ours ? "ours" : "theirs"));
    if (!checkpoint_is_ours) Outsider(daemon.database()).Rows("PRAGMA wal_checkpoint");
    for (const std::string salt = wal_salt(); wal_salt() == salt && !HasFailure();) {
      Must("UPDATE counter SET n = n + 1");
    }
    ASSERT_NO_FATAL_FAILURE(replicate_all());
  }
}

}  // namespace
}  // namespace inkwell::test

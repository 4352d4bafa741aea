#include <array>

#include "tests/replicas/replica_fixture.h"
#include "tests/support/outsider.h"

namespace inkwell::test {
namespace {

class LitestreamTest : public ReplicaTest {
 protected:
  // With the shipped configuration, and a replica in this test's directory.
  Command Litestream(const std::string& verb, const Lines& arguments = {}) {
    Command command{
        .arguments = {"litestream", verb, "-config", "deploy/litestream/litestream.yml"},
        .environment = {"INKWELL_DATABASE=" + daemon.database(),
                        "LITESTREAM_REPLICA_URL=file://" + elsewhere.File("replica")}};
    command.arguments.append_range(arguments);
    return command;
  }

  Outcome RestoreTo(const std::string& path) {
    return RunCommand(Litestream("restore", {"-o", path, daemon.database()}));
  }

  // Litestream counts here when it starts, and after each of its checkpoints.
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
  const auto litestream = Process::Spawn(Litestream("replicate")).value();
  const std::string older = elsewhere.File("older.db");
  ASSERT_TRUE(Eventually([&] { return WritesByLitestream() >= 2; }))
      << litestream->output(Process::kStdout);
  ASSERT_TRUE(Eventually([&] { return RestoreTo(older).exit_code == 0; }));
  writers.clear();
  Must("INSERT INTO item(tag) VALUES ('last')");

  daemon.Kill();
  litestream->Signal(SIGTERM);  // It sends what is left before it exits.
  const Outcome replicated = litestream->Wait();
  ASSERT_EQ(replicated.exit_code, 0) << replicated.out << replicated.err;
  EXPECT_THAT(replicated.out + replicated.err, testing::Not(testing::HasSubstr("level=ERROR")));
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

}  // namespace
}  // namespace inkwell::test

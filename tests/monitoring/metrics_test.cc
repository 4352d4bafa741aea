#include <absl/strings/str_split.h>

#include <filesystem>

#include "tests/support/fixture.h"
#include "tests/support/metrics_page.h"

namespace inkwell::test {
namespace {

using testing::HasSubstr;

class MetricsTest : public DaemonTest {
 protected:
  void RestartWithMetrics() { Restart({"--metrics-address", "127.0.0.1:0"}); }

  bool HasTcpSocket() {
    const std::string process = absl::StrCat("/proc/", daemon.process().pid());
    const std::string table = ReadFile(process + "/net/tcp");
    for (const auto& entry : std::filesystem::directory_iterator(process + "/fd")) {
      std::error_code closed;
      const std::string target = std::filesystem::read_symlink(entry, closed);
      if (!target.starts_with("socket:[")) continue;
      const uint64_t inode = std::stoull(target.substr(target.find('[') + 1));
      if (table.contains(absl::StrCat(" ", inode, " "))) return true;
    }
    return false;
  }
};

TEST_F(MetricsTest, NothingListensUnlessAnAddressIsGiven) {
  EXPECT_FALSE(HasTcpSocket());
  ASSERT_NO_FATAL_FAILURE(RestartWithMetrics());
  EXPECT_TRUE(HasTcpSocket());
}

TEST_F(MetricsTest, UnaryAndPipelineCallsCountUnderTheirOwnRpc) {
  ASSERT_NO_FATAL_FAILURE(RestartWithMetrics());
  for (const bool pipeline : {true, false}) {
    Client caller({.address = daemon.address(), .use_pipeline = pipeline});
    EXPECT_OK(caller.Execute(InsertTag(pipeline ? "a" : "b")));
    EXPECT_THAT(caller.Execute(InsertTag("a")), Fails(Code::kAlreadyExists));
  }
  EXPECT_OK(client().BeginWrite().Commit({InsertTag("c")}));
  const Lines page = ScrapeMetrics(daemon);
  for (const char* line : {
           R"(inkwell_calls_total{rpc="DatabaseService.Execute"} 4)",
           R"(inkwell_calls_total{rpc="DatabaseService.Transact"} 1)",
           R"(inkwell_call_seconds_count{rpc="DatabaseService.Execute"} 4)",
           R"(inkwell_errors_total{code="ALREADY_EXISTS",rpc="DatabaseService.Execute"} 2)",
       }) {
    EXPECT_THAT(page, testing::Contains(line));
  }
  // The daemon's own chores commit too.
  for (const char* name : {"inkwell_group_size_sum", "inkwell_commit_seconds_count"}) {
    EXPECT_THAT(page, testing::Contains(testing::MatchesRegex(absl::StrCat(name, " [3-9]"))));
  }
}

TEST_F(MetricsTest, GaugesShowTheEngineAndTheOutboxAsTheyAreNow) {
  ASSERT_NO_FATAL_FAILURE(RestartWithMetrics());
  Transaction emitter = client().BeginWrite();
  for (const char* id : {"1", "2", "3"}) ASSERT_OK(emitter.Emit({EnvelopeOf(id, "tick", "")}));
  ASSERT_OK(emitter.Commit());
  v1::AcknowledgeRequest first;
  first.set_consumer("feed \"a\"\n");
  first.set_sequence(1);
  ASSERT_OK(client().Acknowledge(first));
  Transaction reader = client().BeginRead();
  ASSERT_OK(reader.Begin());
  const Lines page = ScrapeMetrics(daemon);
  for (const char* line :
       {R"(inkwell_outbox_lag{consumer="feed \"a\"\n"} 2)", "inkwell_open_read_transactions 1",
        "inkwell_running_reads 1", R"(inkwell_wal_held{by="another process"} 0)"}) {
    EXPECT_THAT(page, testing::Contains(line));
  }

  ASSERT_OK(client().DeleteConsumer(first.consumer()));
  EXPECT_THAT(ScrapeMetrics(daemon),
              testing::Not(testing::Contains(HasSubstr("inkwell_outbox_lag"))));
}

TEST_F(MetricsTest, ABadOrTakenAddressIsRefusedBeforeTheFileIsMade) {
  ASSERT_NO_FATAL_FAILURE(RestartWithMetrics());
  const std::pair<std::string, std::string> refusals[] = {
      {"nonsense", "is not of the form HOST:PORT"},
      {"127.0.0.1:70000", "is not of the form HOST:PORT"},
      {absl::StrCat("127.0.0.1:", MetricsPort(daemon)), "the port is in use"}};
  for (const auto& [address, cause] : refusals) {
    Daemon second;
    ASSERT_FALSE(second.Start({"--metrics-address", address}).ok());
    EXPECT_EQ(second.process().Wait().exit_code, 1);
    EXPECT_THAT(second.log(), HasSubstr(cause));
    EXPECT_FALSE(std::filesystem::exists(second.database()));
  }
}

}  // namespace
}  // namespace inkwell::test

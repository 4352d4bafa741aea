#include <absl/strings/str_split.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <ranges>

#include "tests/support/fixture.h"

namespace inkwell::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class SlowLogTest : public DaemonTest {
 protected:
  void SetUp() override {
    DaemonTest::SetUp();
    Restart({"--slow-statement", "30ms"});
  }

  // Runs a statement that never ends until its deadline, and gives the log once it is in there. On
  // a busy machine, a short deadline can pass before the statement has been slow.
  std::string LogAfterTimeout(const v1::Statement& statement, std::string_view awaited) {
    for (absl::Duration timeout = absl::Milliseconds(100);
         !daemon.log().contains(awaited) && timeout < absl::Seconds(10); timeout *= 2) {
      EXPECT_THAT(client().Execute(statement, {.timeout = timeout}),
                  Fails(Code::kDeadlineExceeded));
    }
    EXPECT_THAT(daemon.log(), HasSubstr(awaited));
    return daemon.log();
  }
};

TEST_F(SlowLogTest, GivesTheSqlWithoutValuesLiteralsOrComments) {
  const std::string sql = Counting(
      "SELECT count(*) AS \"a\x1b\" /* secret */\n FROM n "
      "WHERE x NOT IN ('it''s secret', x'5ec2e7', 1.5e-3, .25, 0xFF, ?1)");
  const std::string log =
      LogAfterTimeout(Sql(sql, "bound secret"), " FROM n WHERE x NOT IN (?, ?, ?, ?, ?, ?1)\n");
  EXPECT_THAT(log, testing::ContainsRegex("warning slow statement .[0-9]+ ms, [A-Z_]+.: WITH"));
  EXPECT_THAT(log, Not(HasSubstr("secret")));
  EXPECT_THAT(log, Not(HasSubstr("\x1b")));
}

TEST_F(SlowLogTest, NamesATemplate) {
  v1::Template endless;
  endless.set_name("endless");
  endless.set_sql(Counting("SELECT count(*) FROM n"));
  ASSERT_OK(client().RegisterTemplate(endless));
  EXPECT_THAT(LogAfterTimeout(FromTemplate("endless"), "): template endless\n"),
              Not(HasSubstr("SELECT")));
}

TEST_F(SlowLogTest, CutsLongSql) {
  const std::string sql = Counting("SELECT count(*) AS " + std::string(5000, 'a') + " FROM n");
  EXPECT_THAT(LogAfterTimeout(Sql(sql), "aaa...\n"), Not(HasSubstr(std::string(1000, 'a'))));
}

TEST_F(SlowLogTest, HasSlowSuccesses) {
  for (int64_t rows = 500'000; !daemon.log().contains(" ms): WITH"); rows *= 2) {
    ASSERT_LT(rows, 100'000'000);
    Must(Counting("SELECT count(*) FROM n", rows));
  }
}

// A busy machine can make any one of them slow, and the log then says how slow.
TEST_F(SlowLogTest, HasNoQuickStatements) {
  constexpr int kStatements = 20;
  for (int i = 0; i < kStatements; ++i) Must("SELECT 1 AS quick");
  ASSERT_EQ(daemon.Stop(), 0);
  const Lines entries = absl::StrSplit(daemon.log(), "slow statement (");
  for (const std::string& entry : entries | std::views::drop(1)) EXPECT_GE(std::stoi(entry), 30);
  EXPECT_LT(entries.size(), kStatements / 2);
}

TEST(JsonLogTest, EachLineIsOneObjectWhateverTheTextHolds) {
  const TempDirectory directory;
  const std::string name = "a\"b\\c\n\xff%v.db";
  const auto process =
      Process::Spawn({{kDaemonProgram, "--log-format", "json", "--database", directory.File(name),
                       "--listen", "unix:" + directory.File("test.sock")}});
  ASSERT_OK(process);
  ASSERT_OK((*process)->AwaitOutput(Process::kStderr, R"("level":"info","message":"serving )"));
  (*process)->Signal(SIGTERM);
  const std::string log = (*process)->Wait().err;
  Lines messages;
  for (const std::string_view line : absl::StrSplit(log, '\n', absl::SkipEmpty())) {
    const auto entry = nlohmann::json::parse(line);
    EXPECT_THAT(entry.at("time").get<std::string>(), testing::MatchesRegex("[-0-9]+T[:.0-9]+Z"));
    messages.push_back(entry.at("message").get<std::string>());
  }
  EXPECT_THAT(messages, testing::Contains(HasSubstr(Printable(name))));
  EXPECT_THAT(messages, testing::Contains("stopped"));
}

}  // namespace
}  // namespace inkwell::test

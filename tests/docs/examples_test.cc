// Runs the manual's examples as they are typed. In a page, the code blocks that follow
// "<!-- example -->" make one script, whose output must hold each block after "<!-- output -->".
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "tests/support/process.h"
#include "tests/support/temp_directory.h"

namespace inkwell::test {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> BlocksAfter(std::string_view marker, std::string_view page) {
  std::vector<std::string> blocks;
  for (size_t at = page.find(marker); at != page.npos; at = page.find(marker, at + 1)) {
    const size_t start = page.find('\n', page.find("```", at)) + 1;
    blocks.emplace_back(page.substr(start, page.find("```", start) - start));
  }
  return blocks;
}

// A directory that looks like a built clone in which `./dev run` is running.
class ManualTest : public testing::Test {
 protected:
  void SetUp() override {
    fs::create_directory_symlink(fs::current_path(), Path("bazel-bin"));
    fs::create_directory_symlink(fs::current_path() / "docs", Path("docs"));
    fs::create_symlink("/usr/bin/env", Path("dev"));
    auto daemon = Process::Spawn({.arguments = {fs::absolute("server/inkwelld"), "--database",
                                                "inkwell.db", "--listen", "unix:inkwell.sock"},
                                  .directory = directory_.path()});
    ASSERT_TRUE(daemon.ok()) << daemon.status();
    daemon_ = *std::move(daemon);
    ASSERT_TRUE(daemon_->AwaitOutput(Process::kStderr, "serving").ok());
  }

  Outcome Shell(std::string_view script) {
    return RunCommand(
        {.arguments = {"bash", "-euo", "pipefail", "-c",
                       absl::StrCat("PATH=$PWD/bazel-bin/client:$PWD/bazel-bin/server:$PATH\n",
                                    script)},
         .directory = directory_.path()});
  }

  void RunExamples(const std::string& file) {
    const std::string page = ReadFile(file);
    const std::vector<std::string> examples = BlocksAfter("<!-- example -->", page);
    ASSERT_FALSE(examples.empty());
    const Outcome outcome = Shell(absl::StrJoin(examples, "\n"));
    ASSERT_EQ(outcome.exit_code, 0) << outcome.out << outcome.err;
    for (const std::string& expected : BlocksAfter("<!-- output -->", page)) {
      EXPECT_THAT(outcome.out, testing::HasSubstr(expected));
    }
  }

 private:
  fs::path Path(std::string_view name) const { return fs::path(directory_.path()) / name; }

  TempDirectory directory_;
  std::unique_ptr<Process> daemon_;
};

TEST_F(ManualTest, TheReadmeExampleRuns) { RunExamples("README.md"); }
TEST_F(ManualTest, TheExactSqlExampleRuns) { RunExamples("docs/reference/exact-sql.md"); }
TEST_F(ManualTest, TheAnalyticsPageRuns) { RunExamples("docs/guides/analytics.md"); }
TEST_F(ManualTest, TheSqlSessionExampleRuns) { RunExamples("docs/reference/sql-sessions.md"); }
TEST_F(ManualTest, TheValuesExampleRuns) { RunExamples("docs/reference/values.md"); }
TEST_F(ManualTest, TheImportAndDumpExamplesRun) { RunExamples("docs/guides/import-export.md"); }

TEST_F(ManualTest, TheRelationsExampleFindsLatestPricesAndExactNotionals) {
  RunExamples("docs/reference/relations.md");
}

TEST_F(ManualTest, ABackupIsRestoredInARehearsal) { RunExamples("docs/operations/upkeep.md"); }

TEST_F(ManualTest, TheRebuildRecipeKeepsChildrenViewsTriggersAndTheCounter) {
  RunExamples("docs/guides/migrations.md");
}

TEST_F(ManualTest, TheMarketDataExampleRunsAndARerunChangesNothing) {
  constexpr std::string_view kDumpEveryTable = R"(
      inkwell sql --format json "SELECT name FROM sqlite_schema WHERE type = 'table'" |
        cut -d '"' -f 4 |
        while read -r table; do inkwell sql --format json "SELECT * FROM $table" < /dev/null; done)";
  const std::string page = ReadFile("docs/example/README.md");
  RunExamples("docs/example/README.md");
  const Outcome before = Shell(kDumpEveryTable);
  ASSERT_EQ(before.exit_code, 0) << before.err;
  ASSERT_THAT(before.out, testing::HasSubstr("2027-01-04T09:30:00.0000001-05:00"));

  const Outcome rerun = Shell(BlocksAfter("<!-- example -->", page)[0]);
  EXPECT_EQ(rerun.exit_code, 0) << rerun.err;
  EXPECT_EQ(rerun.out, BlocksAfter("<!-- rerun -->", page).at(0));
  EXPECT_EQ(Shell(kDumpEveryTable).out, before.out);
  EXPECT_EQ(Shell("inkwell migrate status --module market docs/example/migrations").exit_code, 0);
}

}  // namespace
}  // namespace inkwell::test

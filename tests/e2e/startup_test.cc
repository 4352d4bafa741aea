#include <sys/stat.h>

#include "tests/support/fixture.h"
#include "tests/support/outsider.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class StartupTest : public DaemonTest {
 protected:
  // A second daemon, run in the first one's directory, exits saying `cause` and adds no file.
  void ExpectRefusal(const std::string& database, const std::string& listen, std::string_view cause,
                     const Lines& flags = {}) {
    SCOPED_TRACE(database + " on " + listen);
    const Lines before = daemon.directory().List();
    Command command{.arguments = {std::filesystem::absolute(kDaemonProgram), "--database", database,
                                  "--listen", listen},
                    .directory = daemon.directory().path()};
    command.arguments.append_range(flags);
    const auto second = Process::Spawn(command);
    ASSERT_OK(second);
    ASSERT_FALSE((*second)->AwaitOutput(Process::kStderr, kReadyLog).ok());
    const Outcome outcome = (*second)->Wait();
    EXPECT_THAT(outcome.exit_code, testing::AllOf(testing::Gt(0), testing::Lt(127)));
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(daemon.directory().List(), before);
  }
};

TEST_F(StartupTest, TheDatabaseMustBeAFileInADirectoryThatExists) {
  ExpectRefusal("absent/new.db", "unix:new.sock", "absent");
  ExpectRefusal(":memory:", "unix:new.sock", ":memory:");
  ExpectRefusal("file:new.db?mode=rwc", "unix:new.sock", "URI");
  std::filesystem::create_directory(daemon.directory().File("folder"));
  ExpectRefusal("folder", "unix:new.sock", "folder");
}

TEST_F(StartupTest, AFileThatIsNotADatabaseIsLeftAlone) {
  const std::string notes = daemon.directory().File("notes.txt");
  for (const std::string& content : {std::string("x"), std::string(5000, 'x')}) {
    WriteFile(notes, content);
    ExpectRefusal("notes.txt", "unix:new.sock", "notes.txt");
    ExpectRefusal("new.db", "unix:notes.txt", "notes.txt");
    EXPECT_EQ(ReadFile(notes), content);
  }
}

TEST_F(StartupTest, ASecondDaemonGetsNeitherTheFileNorTheSocket) {
  std::filesystem::create_symlink(daemon.database(), daemon.directory().File("alias.db"));
  ExpectRefusal("test.db", "unix:new.sock", "test.db");
  ExpectRefusal("alias.db", "unix:new.sock", ".db");
  ExpectRefusal("new.db", daemon.address(), "test.sock");
  ExpectRefusal("test.db", daemon.address(), "test.");
  EXPECT_OK(Client({.address = daemon.address()}).Execute(InsertTag("a")));
}

TEST_F(StartupTest, BadFlagsAreRefusedBeforeAnythingIsMade) {
  ExpectRefusal("new.db", "unix:absent/new.sock", "absent");
  ExpectRefusal("new.db", "unix:" + std::string(120, 's'), "sss");
  for (const Lines& flags : {Lines{"--durability", "off"},
                             {"--readers", "0"},
                             {"--busy-timeout", "301s"},
                             {"--default-deadline", "soon"},
                             {"--max-wal-size", "-1"}}) {
    ExpectRefusal("new.db", "unix:new.sock", flags[0].substr(2), flags);
  }
}

TEST_F(StartupTest, ASocketLeftByAKilledDaemonDoesNotBlockARestart) {
  daemon.Kill();
  ASSERT_TRUE(std::filesystem::is_socket(daemon.socket()));
  Restart();
  EXPECT_OK(client().Execute(InsertTag("a")));
}

TEST_F(StartupTest, FilesAndSocketArePrivateWhateverTheUmask) {
  Daemon careless;
  const mode_t mask = umask(0);
  const absl::Status started = careless.Start();
  umask(mask);
  ASSERT_OK(started);
  ASSERT_OK(Client({.address = careless.address()}).Execute(Sql("CREATE TABLE t(x)")));
  const Lines names = careless.directory().List();
  EXPECT_THAT(names, testing::IsSupersetOf({"test.db", "test.db-wal", "test.db-shm", "test.sock"}));
  for (const std::string& name : names) {
    const auto mode = std::filesystem::status(careless.directory().File(name)).permissions();
    EXPECT_EQ(static_cast<int>(mode) & 077, 0) << name;
  }
}

TEST_F(StartupTest, AnExistingDatabaseGainsNothingButStatistics) {
  Daemon adopter;
  Outsider(adopter.database()).Rows("CREATE TABLE theirs(x); INSERT INTO theirs VALUES (1)");
  ASSERT_OK(adopter.Start());
  EXPECT_OK(
      Client({.address = adopter.address()}).Execute(Sql("SELECT x FROM theirs", ExpectRows(1))));
  EXPECT_EQ(adopter.Stop(), 0);
  EXPECT_THAT(Outsider(adopter.database())
                  .Rows("SELECT name FROM sqlite_schema WHERE name NOT GLOB 'sqlite_stat*'; PRAGMA "
                        "journal_mode"),
              ElementsAre("theirs", "wal"));
}

TEST_F(StartupTest, TheLogNamesTheProfileAndFullIsTheDefault) {
  EXPECT_THAT(daemon.log(), HasSubstr("sqlite.file-wal-full/v1"));
  Restart({"--durability", "normal"});
  EXPECT_THAT(daemon.log(), HasSubstr("sqlite.file-wal-normal/v1"));
}

}  // namespace
}  // namespace inkwell::test

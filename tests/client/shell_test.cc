#include <absl/strings/str_replace.h>

#include "tests/client/terminal.h"
#include "tests/support/fixture.h"

namespace inkwell::test {
namespace {

class ShellTest : public DaemonTest {
 protected:
  Outcome Script(std::string_view text) { return Inkwell({"shell"}, text); }
  const std::string history_ = daemon.directory().File("history");
};

TEST_F(ShellTest, AScriptHasStatementsOverManyLinesAndManyOnALine) {
  const std::string script =
      "CREATE TRIGGER t AFTER INSERT ON item BEGIN\n  SELECT 1;\n  SELECT 2;\nEND;\n-- A comment; "
      "no more.\n"
      "INSERT INTO item(tag) VALUES ('a;\n.b'); INSERT INTO item(tag) VALUES "
      "('c');;\n.tables\nSELECT tag FROM item";
  const Outcome clean = Script(script);
  EXPECT_EQ(clean.exit_code, 0) << clean.err;
  EXPECT_THAT(clean.out, testing::HasSubstr("item  table"));
  EXPECT_EQ(Tags(), (Lines{"a;\n.b", "c"}));
  Must("DROP TRIGGER t");
  Must("DELETE FROM item");
  EXPECT_EQ(Script("\uFEFF" + absl::StrReplaceAll(script, {{"\n", "\r\n"}})).out, clean.out);
}

TEST_F(ShellTest, AScriptStopsAtItsFirstErrorAndNamesTheLine) {
  const Outcome outcome = Script(
      "INSERT INTO item(tag) VALUES ('a');\nBEGIN;\n.timer on\n\nINSERT INTO item(tag)\nVALUES "
      "('b');\n"
      "-- Line 7.\nSELECT\n  nothing_here;\nCOMMIT;\n");
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, testing::HasSubstr("line 8: no such column"));
  EXPECT_THAT(outcome.err, testing::HasSubstr("Time: "));
  EXPECT_EQ(Tags(), Lines{"a"});
}

TEST_F(ShellTest, TransactionsAndSavepointsWork) {
  const auto insert = [](const std::string& tag) {
    return "INSERT INTO item(tag) VALUES ('" + tag + "');";
  };
  const Outcome outcome =
      Script(absl::StrCat("begin immediate transaction;", insert("kept"), "SAVEPOINT s;",
                          insert("undone"), "ROLLBACK TO \"S\"; RELEASE s; END;\n", "BEGIN;",
                          insert("rolled back"), "ROLLBACK;\nBEGIN;", insert("left open")));
  EXPECT_THAT(outcome.err, testing::HasSubstr("ended in a transaction"));
  EXPECT_EQ(Tags(), Lines{"kept"});
  EXPECT_THAT(Script("BEGIN READ;" + insert("x")).err, testing::HasSubstr("WRITE_IN_READ"));
  EXPECT_THAT(Script("COMMIT;").err, testing::HasSubstr("no transaction"));
}

TEST_F(ShellTest, StoredControlCharactersStayText) {
  Must("CREATE TABLE \"t\x1b[2J\"(\n  x DEFAULT '\x1b]0;title\a')");
  Must("INSERT INTO \"t\x1b[2J\" DEFAULT VALUES");
  Must("INSERT INTO item(tag) SELECT x FROM \"t\x1b[2J\"");
  const Outcome outcome = Script(".tables\n.schema t%\nSELECT tag FROM item;");
  EXPECT_THAT(outcome.out, testing::HasSubstr("CREATE TABLE \"t\\u001b[2J\"(\n  x DEFAULT"));
  EXPECT_EQ(outcome.out.find_first_of("\x1b\a"), std::string::npos);
}

TEST_F(ShellTest, OnATerminalAnErrorKeepsTheTransactionAndHistoryIsKept) {
  {
    Terminal terminal(daemon.address(), history_);
    for (const auto& [prompt, keys] : {std::pair("inkwell> ", "BEGIN;\n"),
                                       {"inkwell* ", "INSERT INTO item(tag)\n"},
                                       {"...> ", "VALUES ('ax\b');\n"},
                                       {"inkwell* ", "SELECT nothing_here;\n"},
                                       {"inkwell* ", "COMMIT;\n"},
                                       {"inkwell> ", "SELECT upper(tag) || 'ok' FROM item;\n"}}) {
      terminal.Await(prompt);
      terminal.Type(keys);
    }
    terminal.Await("Aok");
  }
  EXPECT_EQ(std::filesystem::status(history_).permissions(), std::filesystem::perms{0600});
  Terminal again(daemon.address(), history_);
  again.Await("inkwell> ");
  again.Type("\x1b[A\n");
  again.Await("Aok");
}

TEST_F(ShellTest, CtrlCCancelsAReadAWriteAndAHalfTypedStatement) {
  Terminal terminal(daemon.address(), history_);
  terminal.Await("inkwell> ");
  for (const char* endless :
       {"SELECT max(x) FROM n;", "INSERT INTO item(body) SELECT x FROM n WHERE x = 1;"}) {
    terminal.Type(Counting(endless) + "\n");
    terminal.Await("CANCELLED", "\x03");
    terminal.Await("inkwell> ");
  }
  terminal.Type("SELECT 'unclosed\n");
  terminal.Await("...> ");
  terminal.Await("inkwell> ", "\x03");
  terminal.Type("INSERT INTO item(tag) VALUES ('after');\n");
  terminal.Await("1 row changed");
  EXPECT_EQ(Tags(), Lines{"after"});
}

// What is typed into a transaction that has ended under the person's hands.
class EndedTransactionTest : public ShellTest {
 protected:
  void SetUp() override {
    ShellTest::SetUp();
    Restart({"--write-idle-timeout", "100ms"});
    Must("CREATE TABLE child(parent REFERENCES item DEFERRABLE INITIALLY DEFERRED)");
    MustExecute(InsertTag("kept"));
    terminal_.emplace(daemon.address(), history_);
    terminal_->Await("inkwell> ");
  }

  std::string Enter(const std::string& line) { return terminal_->Enter(line); }

  void ExpectRefusalsUntilRollback() {
    const Lines before = Tags();
    ASSERT_THAT(before, testing::Contains("kept"));
    for (const char* line : {"DELETE FROM child;", "DELETE FROM item;", "ROLLBACK TO s;", "COMMIT;",
                             "BEGIN;", "DELETE FROM item;"}) {
      EXPECT_THAT(Enter(line), testing::AllOf(testing::HasSubstr("enter ROLLBACK"),
                                              testing::EndsWith("inkwell* ")))
          << line;
    }
    EXPECT_THAT(Enter("ROLLBACK;"), testing::AllOf(testing::Not(testing::HasSubstr("error")),
                                                   testing::EndsWith("inkwell> ")));
    EXPECT_EQ(Tags(), before);
    Enter("DELETE FROM item;");
    EXPECT_EQ(Tags(), Lines{});
  }

  std::optional<Terminal> terminal_;
};

TEST_F(EndedTransactionTest, AfterTheIdleLimit) {
  Enter("BEGIN;");
  MustExecute(InsertTag("another client's"));
  ExpectRefusalsUntilRollback();
}

TEST_F(EndedTransactionTest, AfterAConflictThatRollsBack) {
  Enter("BEGIN;");
  Enter("SAVEPOINT s;");
  EXPECT_THAT(Enter("INSERT OR ROLLBACK INTO item(tag) VALUES ('kept');"),
              testing::HasSubstr("UNIQUE_VIOLATION"));
  ExpectRefusalsUntilRollback();
}

TEST_F(EndedTransactionTest, AfterCtrlC) {
  Enter("BEGIN;");
  terminal_->Type(Counting("SELECT max(x) FROM n;\n"));
  terminal_->Await("CANCELLED", "\x03");
  // Each spare Ctrl-C shows one more prompt.
  terminal_->Type(".help\n");
  terminal_->Await("Ctrl-C cancels.");
  terminal_->AwaitPrompt();
  ExpectRefusalsUntilRollback();
}

TEST_F(EndedTransactionTest, AfterARestartOfTheDaemon) {
  Enter("BEGIN;");
  daemon.Kill();
  Restart();
  ExpectRefusalsUntilRollback();
}

TEST_F(EndedTransactionTest, ButNotAfterACommitThatFindsABrokenKey) {
  Enter("BEGIN;");
  Enter("INSERT INTO child VALUES (7);");
  EXPECT_THAT(Enter("COMMIT;"), testing::AllOf(testing::HasSubstr("CONSTRAINT_VIOLATION"),
                                               testing::EndsWith("inkwell* ")));
  Enter("UPDATE child SET parent = 1;");
  EXPECT_THAT(Enter("COMMIT;"), testing::EndsWith("inkwell> "));
  EXPECT_EQ(Rows("SELECT * FROM child"), Lines{"1"});
}

TEST_F(EndedTransactionTest, AfterAFailedBegin) {
  daemon.Stop();
  EXPECT_THAT(Enter("BEGIN;"), testing::HasSubstr("error: "));
  Restart();
  ExpectRefusalsUntilRollback();
}

}  // namespace
}  // namespace inkwell::test

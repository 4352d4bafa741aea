// Statements, their values and their results in a SQL session.
#include "tests/sessions/session_fixture.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

using StatementsTest = SessionTest;

TEST_F(StatementsTest, TextHoldsSeveralStatementsAndEachCommitsByItself) {
  EXPECT_THAT(Say(R"(;; CREATE TABLE log(tag); -- A comment; no more.
      CREATE TRIGGER t AFTER INSERT ON item BEGIN INSERT INTO log VALUES (new.tag); END;
      INSERT INTO item(tag) VALUES ('a;b'); SELECT * FROM log; SELECT 2; /* The end. */)"),
              ElementsAre("a;b", "2"));
  EXPECT_THAT(Say("INSERT INTO item(tag) VALUES ('c'); SELECT nope; DELETE FROM item"),
              ElementsAre("INVALID_SQL"));
  EXPECT_THAT(Tags(), ElementsAre("a;b", "c"));
  EXPECT_FALSE(session().in_transaction());
  EXPECT_THAT(Say(" -- Nothing."), IsEmpty());
}

TEST_F(StatementsTest, ResultsBeforeAFailureArriveAndItSaysWhereItIs) {
  SqlResults results = session().Query({Sql("SELECT 1"), Sql("SELECT 2; SELECT nope")});
  for (const char* expected : {"1", "2"}) {
    ASSERT_TRUE(results.NextResult());
    EXPECT_EQ(ToLine(*results.NextRow()), expected);
    EXPECT_EQ(results.NextRow(), nullptr);
  }
  EXPECT_FALSE(results.NextResult());
  const v1::Error error = ToError(results.status());
  EXPECT_EQ(error.metadata().at("statement"), "1");
  EXPECT_EQ(error.metadata().at("statement_offset"), "9");
}

TEST_F(StatementsTest, EachStatementTakesItsOwnValues) {
  EXPECT_THAT(Say("SELECT ?, ?; SELECT 0; BEGIN; SELECT ?; COMMIT", 1, 2, 3),
              ElementsAre("1|2", "0", "3"));
  EXPECT_THAT(Say("SELECT :a; SELECT @b, :a", Named("a", 1), Named("@b", 2), Named("spare", 3)),
              ElementsAre("1", "2|1"));
  EXPECT_THAT(Say("SELECT :a", Named("a", 1), Named("spare", 3)), ElementsAre("1"));
  EXPECT_THAT(Say("SELECT 1; SELECT :b", Named("a", 1)), ElementsAre("INVALID_BINDING"));
  EXPECT_THAT(Say("SELECT ?; SELECT ?", 1), ElementsAre("INVALID_BINDING"));
  EXPECT_THAT(Say("SELECT ?; SELECT ?", 1, 2, 3), ElementsAre("INVALID_BINDING"));
  EXPECT_THAT(Say("BEGIN; INSERT INTO item(tag) VALUES (?); COMMIT", "a", "b"),
              ElementsAre("INVALID_BINDING"));
  EXPECT_THAT(Tags(), IsEmpty());
}

TEST_F(StatementsTest, BatchesTemplatesAndExpectationsWorkAndAreUndoneWhole) {
  v1::Template add;
  add.set_name("add");
  add.set_sql("INSERT INTO item(tag) VALUES (?)");
  ASSERT_OK(client().RegisterTemplate(add));
  ASSERT_OK(session().Execute({Sql("BEGIN"), FromTemplate("add", BatchRow("a"), BatchRow("b"))}));
  EXPECT_THAT(Say(add.sql(), BatchRow("c"), BatchRow("a")), ElementsAre("UNIQUE_VIOLATION"));
  EXPECT_THAT(Say("DELETE FROM item", ExpectRows(1)), ElementsAre("EXPECTATION_FAILED"));
  EXPECT_THAT(Say("SELECT ?; SELECT ?", BatchRow(1)), ElementsAre("INVALID_REQUEST"));
  EXPECT_THAT(Say("COMMIT"), IsEmpty());
  EXPECT_THAT(Tags(), ElementsAre("a", "b"));
}

TEST_F(StatementsTest, CountersAreTheSessionsOwn) {
  SqlSession other = client().OpenSession();
  constexpr char kCounters[] = "SELECT last_insert_rowid(), changes(), total_changes()";
  Say("INSERT INTO item(id) VALUES (6), (7)");
  RunIn(other, Sql("INSERT INTO item(id) VALUES (100)"));
  EXPECT_THAT(Say(kCounters), ElementsAre("7|2|2"));
  EXPECT_THAT(RunIn(other, Sql(kCounters)), ElementsAre("100|1|1"));
  Say("BEGIN; UPDATE item SET tag = id + last_insert_rowid(); COMMIT");
  EXPECT_THAT(Tags(), ElementsAre("13", "14", "107"));
  EXPECT_EQ(session().state().last_insert_rowid(), 7);
  EXPECT_EQ(session().state().changes(), 3);
  EXPECT_THAT(Rows(kCounters), ElementsAre("0|0|0"));
}

TEST_F(StatementsTest, ResultsOfAnySizeArriveInsideAndOutsideATransaction) {
  RestartWith({"--max-response-size=64KiB"});
  constexpr int kRows = 20'000;
  const std::string read = Counting("SELECT x, ?1 FROM n;", kRows);
  for (const std::string_view begin : {"", "BEGIN;", "BEGIN READ;"}) {
    const Lines rows = Say(absl::StrCat(begin, read, read, "SELECT 'end'"), "a", "b");
    ASSERT_EQ(rows.size(), 2 * kRows + 1) << begin;
    EXPECT_EQ(rows[kRows - 1], "20000|a");
    EXPECT_EQ(rows[kRows], "1|b");
    EXPECT_EQ(rows.back(), "end");
    Say("ROLLBACK");
  }
  const std::string write = Counting("INSERT INTO item(id) SELECT x FROM n RETURNING id;", kRows);
  EXPECT_THAT(Say(write), ElementsAre("RESPONSE_TOO_LARGE"));
  const auto results = session().Execute(Sql("BEGIN;" + write + "COMMIT"));
  ASSERT_OK(results);
  EXPECT_EQ(results->at(0).rows_size(), kRows);
  EXPECT_EQ(results->at(0).rows_changed(), kRows);
  EXPECT_THAT(Rows("SELECT count(*) FROM item"), ElementsAre("20000"));
}

TEST_F(StatementsTest, ALongScriptRunsToItsEnd) {
  RestartWith({"--max-response-size=8KiB", "--max-sql-size=1KiB"});
  std::string script;
  for (int i = 0; i < 1000; ++i)
    absl::StrAppend(&script, "SELECT ", i, " /* ", std::string(80, '-'), " */;");
  for (const std::string& text : {script, "BEGIN;" + script + "COMMIT"}) {
    const Lines rows = Say(text);
    ASSERT_EQ(rows.size(), 1000);
    EXPECT_EQ(rows.back(), "999");
  }
  EXPECT_THAT(Say(std::string(2000, ' ') + "SELECT 1; SELECT 2"), ElementsAre("SQL_TOO_LARGE"));
}

TEST_F(StatementsTest, AFailureAfterManyRowsIsReported) {
  const std::string read = Counting("SELECT iif(x < 90000, x, json('bad')) FROM n", 100'000);
  EXPECT_THAT(Say(read), ElementsAre("INVALID_SQL"));
  EXPECT_THAT(Say("BEGIN;" + read), ElementsAre("INVALID_SQL"));
  EXPECT_THAT(Say("SELECT 1; COMMIT"), ElementsAre("1"));
}

TEST_F(StatementsTest, RowsThatAreLeftUnreadHoldNothingAndUndoNothing) {
  RestartWith({"--max-snapshots=1", "--read-idle-timeout=600s"});
  {
    SqlResults endless = session().Query(Sql(Counting("SELECT x FROM n; DELETE FROM nothing")));
    ASSERT_TRUE(endless.NextResult());
  }
  while (client().GetStatus().value().open_read_transactions() > 0) continue;

  SqlResults write = session().Query(
      Sql("BEGIN;" + Counting("INSERT INTO item(id) SELECT x FROM n RETURNING id", 100'000)));
  ASSERT_TRUE(write.NextResult());
  EXPECT_THAT(Say("SELECT changes(); COMMIT"), ElementsAre("100000"));
  EXPECT_FALSE(write.NextResult());
  EXPECT_THAT(write.status(), Fails(Code::kCancelled));
  EXPECT_THAT(Rows("SELECT count(*) FROM item"), ElementsAre("100000"));
}

TEST_F(StatementsTest, RolesHoldAsForEveryCall) {
  RestartWith({"--socket-role=write"});
  EXPECT_THAT(Say("CREATE TABLE t(x)"), ElementsAre("ROLE_TOO_LOW"));
  EXPECT_THAT(Say("PRAGMA foreign_keys=OFF"), ElementsAre("ROLE_TOO_LOW"));
  EXPECT_THAT(Say("BEGIN; DROP TABLE item"), ElementsAre("ROLE_TOO_LOW"));
  EXPECT_THAT(Say("ATTACH ':memory:' AS other"), ElementsAre("FORBIDDEN_SQL"));
  RestartWith({"--socket-role=read"});
  EXPECT_THAT(Say("DELETE FROM item"), ElementsAre("ROLE_TOO_LOW"));
  EXPECT_THAT(Say("DELETE FROM item -- " + std::string(100'000, '-')),
              ElementsAre("WRITE_IN_READ"));
  EXPECT_THAT(Say("BEGIN READ; SELECT 1; COMMIT; BEGIN"), ElementsAre("ROLE_TOO_LOW"));
}

}  // namespace
}  // namespace inkwell::test

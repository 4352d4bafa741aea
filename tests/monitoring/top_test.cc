#include "storage/sqlite/statement_totals.h"
#include "tests/monitoring/report.h"
#include "tests/support/raw_calls.h"

namespace inkwell::test {
namespace {

class TopTest : public ReportTest {
 protected:
  // "calls|rows" of the statement whose text ends so.
  std::string CallsAndRows(std::string_view ending) {
    for (const ReportRow& row : Report({"top", "--limit", "5000"})) {
      if (!row["sql"].get<std::string>().ends_with(ending)) continue;
      return row["calls"].dump() + "|" + row["rows"].dump();
    }
    return "absent";
  }
};

TEST_F(TopTest, AddsUpStatementsThatDifferOnlyInLiteralsOnEveryInterface) {
  Must("INSERT INTO item(tag) VALUES ('secret 1')");
  Must("INSERT INTO item(tag)\n  VALUES ('secret 2') -- secret");
  ASSERT_OK(client().BeginWrite().Commit({Sql("INSERT INTO item(tag) VALUES (3.5)")}));
  EXPECT_FALSE(Try("INSERT INTO item(tag) VALUES ('secret 1')").ok());
  EXPECT_EQ(CallsAndRows("INSERT INTO item(tag) VALUES (?)"), "4|3");

  v1::Template tags;
  tags.set_name("tags");
  tags.set_sql("SELECT tag FROM item");
  ASSERT_OK(client().RegisterTemplate(tags));
  MustExecute(FromTemplate("tags"));
  EXPECT_EQ(Inkwell({"sql", tags.sql()}).exit_code, 0);
  for (int i = 0; i < 300; ++i) Must(tags.sql());
  EXPECT_EQ(CallsAndRows(tags.sql()), "302|906");
  EXPECT_THAT(Inkwell({"top"}).out, testing::Not(testing::HasSubstr("secret")));
}

TEST_F(TopTest, PutsTheMostTimeFirst) {
  Must("SELECT 1");
  Must(Counting("SELECT max(x) FROM n", 3'000'000));
  const ReportRows top = Report({"top", "--limit", "1"});
  ASSERT_EQ(top.size(), 1);
  EXPECT_THAT(top[0]["sql"].get<std::string>(), testing::EndsWith("SELECT max(x) FROM n"));
  EXPECT_GT(top[0]["total_ms"], 0);
}

TEST_F(TopTest, AReadThatMovesToThePoolCountsOnce) {
  ASSERT_OK(client().Execute(
      ReadRequest(Sql("VALUES (1), (2)"), Sql(Counting("SELECT max(x) FROM n", 100'000)))));
  EXPECT_EQ(CallsAndRows("VALUES (?), (?)"), "1|2");
  EXPECT_EQ(CallsAndRows("SELECT max(x) FROM n"), "1|1");
}

TEST_F(TopTest, AWriteThatRunsAgainBecauseOfANeighbourCountsOnce) {
  const auto answers =
      RunAsOneGroup(daemon, {ExecuteCall(InsertTag("a")),
                             ExecuteCall(Sql("INSERT OR ROLLBACK INTO item(tag) VALUES ('a')"))});
  ASSERT_OK(answers[0]);
  ASSERT_THAT(answers[1], Fails(Code::kAlreadyExists));
  EXPECT_EQ(CallsAndRows("VALUES (?1)"), "1|1");
  EXPECT_EQ(CallsAndRows("VALUES (?)"), "1|0");
}

TEST_F(TopTest, StatementsPastTheLimitShareOneRow) {
  Restart();
  v1::ExecuteRequest request;
  for (size_t i = 0; i < storage::kMaxCountedStatements + 7; ++i) {
    *request.add_statements() = Sql(absl::StrCat("SELECT 1 AS c", i));
  }
  ASSERT_OK(client().Execute(request));
  Must("SELECT 2 AS c0");
  EXPECT_EQ(client().ListStatements().value().statements_size(), storage::kMaxCountedStatements);
  EXPECT_EQ(CallsAndRows("AS c0"), "2|2");
  EXPECT_EQ(CallsAndRows("there was no room)"), "7|7");
}

}  // namespace
}  // namespace inkwell::test

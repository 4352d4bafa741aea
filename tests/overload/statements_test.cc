#include <absl/strings/str_join.h>

#include "tests/overload/overload_fixture.h"

namespace inkwell::test {
namespace {

using testing::AnyOf;
using testing::Each;
using testing::Key;

class StatementsTest : public OverloadTest {
 protected:
  // `select` has one column. It is refused as a read, as a stream and as a write.
  void ExpectRefused(const std::string& select, std::string_view limit) {
    SCOPED_TRACE(select.substr(0, 150));
    const CallOptions patient{.timeout = absl::Minutes(1)};
    EXPECT_EQ(CauseOf(client().Execute(Sql(select), patient).status()), limit);
    EXPECT_THAT(Crowd(daemon, {kQuery, QueryOf(select)}, 1).AwaitEnd().causes, Each(Key(limit)));
    const v1::ExecuteRequest write =
        Request(InsertTag("undone"), Sql(absl::StrCat("INSERT INTO item(body) ", select)));
    EXPECT_EQ(CauseOf(client().Execute(write, patient).status()), limit);
    EXPECT_EQ(Rows("SELECT id FROM item WHERE tag = 'undone' OR tag IS NULL"), Lines{});
    ExpectServed();
  }

  // A query that holds `groups` times 100 values of this size at once.
  static std::string Holding(int groups, size_t size) {
    std::vector<std::string> maxima;
    for (int group = 0; group < groups; ++group) {
      std::string& call = maxima.emplace_back("max(''");
      for (int i = 0; i < 100; ++i)
        absl::StrAppend(&call, ",zeroblob(", size, ")||", group * 100 + i);
      call += ")";
    }
    return absl::StrCat("SELECT length(max(", absl::StrJoin(maxima, ","), "))");
  }
};

TEST_F(StatementsTest, OneValueOfGigabytesIsRefused) {
  // Within --max-sql-memory, which would otherwise refuse the doubling first.
  RestartWith({QuickOrLong("--max-value-size=1MiB", "--max-value-size=4MiB")});
  ExpectRefused("SELECT zeroblob(2000000000)", "max-value-size");
  ExpectRefused(
      "WITH RECURSIVE t(s) AS (SELECT 'x' UNION ALL SELECT s || s FROM t) SELECT max(length(s)) "
      "FROM t",
      "max-value-size");
}

TEST_F(StatementsTest, GigabytesInLargeBlocksAreRefused) {
  ExpectRefused(Holding(5, 10 * kMiB), "max-sql-memory");
}

TEST_F(StatementsTest, SmallBlocksCountToo) {
  ExpectRefused(Holding(QuickOrLong(15, 100), 100'000), "max-sql-memory");
}

TEST_F(StatementsTest, SqlThatExpandsToGigabytesIsRefused) {
  std::string sql =
      absl::StrCat("WITH t0(x) AS NOT MATERIALIZED (SELECT '", std::string(50'000, 'x'), "')");
  for (int i = 1; i <= 15; ++i) {
    absl::StrAppend(&sql, ", t", i, "(x) AS NOT MATERIALIZED (SELECT (SELECT x FROM t", i - 1,
                    ") = (SELECT x FROM t", i - 1, "))");
  }
  ExpectRefused(sql + " SELECT x FROM t15", "max-sql-memory");
}

TEST_F(StatementsTest, EndlessTemporaryFilesAreRefused) {
  if (!IsLongForm()) RestartWith({"--max-temp-size=8MiB", "--max-sql-memory=128MiB"});
  const std::string rows = Counting("SELECT x || zeroblob(20000) AS y FROM n");
  ExpectRefused(absl::StrCat("SELECT y FROM (", rows, ") ORDER BY y"), "max-temp-size");
  ExpectRefused(absl::StrCat("WITH m AS MATERIALIZED (", rows, ") SELECT y FROM m"),
                "max-temp-size");
  // The room has come back.
  Must(Counting(
      "SELECT count(*) FROM (SELECT x || zeroblob(20000) AS y FROM n ORDER BY y LIMIT 200)", 200));
}

TEST_F(StatementsTest, MigrationsAndVacuumMayUseMoreTemporarySpace) {
  RestartWith({"--max-temp-size=1MiB"});
  Must(Counting("INSERT INTO item(body) SELECT randomblob(1000) FROM n",
                QuickOrLong(8000, 200'000)));
  // An index spills only once it outgrows the writer's cache.
  const char* const spilling = QuickOrLong<const char*>(
      "CREATE TABLE bodies AS WITH m AS MATERIALIZED (SELECT body FROM item) SELECT * FROM m",
      "CREATE INDEX by_body ON item(body)");
  EXPECT_EQ(CauseOf(Try(spilling).status()), "max-temp-size");
  v1::ApplyMigrationsRequest request;
  request.set_module("app");
  request.add_migrations()->set_version(1);
  request.mutable_migrations(0)->add_statements(spilling);
  EXPECT_OK(client().ApplyMigrations(request));
  EXPECT_OK(client().Vacuum());
}

TEST_F(StatementsTest, ManyEndlessResultsAtOnceAreRefused) {
  const std::string endless = Counting("SELECT NULL, NULL, NULL, NULL FROM n");
  v1::TransactRequest transact;
  transact.set_begin(v1::TransactRequest::BEGIN_READ);
  *transact.add_statements() = Sql(endless);
  for (const Conduct& conduct :
       {Conduct{kExecute, Wire(Request(Sql(endless)))}, Conduct{kTransact, Wire(transact)}}) {
    Crowd crowd(daemon, conduct, QuickOrLong(12, 100));
    ExpectServed();
    EXPECT_THAT(crowd.AwaitEnd().causes, Each(Key(AnyOf("max-call-memory", "max-response-size"))));
  }
}

}  // namespace
}  // namespace inkwell::test

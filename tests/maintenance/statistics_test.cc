#include "storage/maintenance/statistics.h"

#include <absl/strings/strip.h>
#include <absl/strings/substitute.h>
#include <sqlite3.h>

#include "tests/maintenance/maintenance_fixture.h"
#include "tests/support/metrics_page.h"

namespace inkwell::test {
namespace {

class StatisticsTest : public MaintenanceTest {
 protected:
  // Makes one pass beside the daemon. Gives the thousands of SQLite's steps in each write.
  std::vector<int> Refresh() {
    using storage::Connection;
    const storage::Settings settings;
    const auto reader = Connection::Open(daemon.database(), settings, {}).value();
    const auto writer =
        Connection::Open(daemon.database(), settings, {Connection::Mode::kReadWrite}).value();
    std::vector<int> writes;
    storage::StatisticsRefresh refresh;
    for (refresh.Begin(); !refresh.done() && !HasFailure();) {
      if (!refresh.has_writes()) {
        EXPECT_OK(refresh.Read(*reader));
        continue;
      }
      sqlite3_progress_handler(
          writer->handle(), 1000,
          [](void* count) {
            ++*static_cast<int*>(count);
            return 0;
          },
          &writes.emplace_back());
      EXPECT_OK(writer->Control("BEGIN IMMEDIATE"));
      EXPECT_OK(refresh.Write(*writer));
      EXPECT_OK(writer->Control("COMMIT"));
    }
    return writes;
  }

  // Each has an index and ten rows.
  void AddTables(int count) {
    std::string sql = "BEGIN;";
    for (int i = 0; i < count; ++i) {
      absl::SubstituteAndAppend(&sql,
                                "CREATE TABLE t$0(a); CREATE INDEX i$0 ON t$0(a); INSERT INTO t$0 "
                                "VALUES (1), (2), (3), (4), (5), (6), (7), (8), (9), (10);",
                                i);
    }
    Outsider(daemon.database()).Rows(sql + "COMMIT");
  }

  Lines Statistics() { return Rows("SELECT * FROM sqlite_stat1 ORDER BY tbl, idx"); }
};

TEST_F(StatisticsTest, StatisticsAreGatheredAtStartAndReadersFollowThem) {
  Must("CREATE TABLE pair(a, b)");
  Must("CREATE INDEX by_a ON pair(a)");
  Must("CREATE INDEX by_b ON pair(b)");
  Must(Counting("INSERT INTO pair SELECT x, 0 FROM n", 50));
  Restart();
  MustExecute(InsertTag("queued behind the chore"));
  EXPECT_EQ(Rows("SELECT stat FROM sqlite_stat1 WHERE idx = 'by_a'"), Lines{"50 1"});
  constexpr std::string_view kPlan = "EXPLAIN QUERY PLAN SELECT * FROM pair WHERE a = 1 AND b = 1";
  EXPECT_THAT(Rows(kPlan).at(0), HasSubstr("by_a"));

  Must(Counting("INSERT INTO pair SELECT 0, x FROM n", 20000));
  Refresh();
  EXPECT_THAT(Rows(kPlan).at(0), HasSubstr("by_b"));

  const Lines version = Rows("PRAGMA schema_version");
  EXPECT_THAT(Refresh(), testing::IsEmpty());
  EXPECT_EQ(Rows("PRAGMA schema_version"), version);
}

TEST_F(StatisticsTest, TheRowsOfEveryKindOfLargeTableAndIndexAreEstimated) {
  for (const char* sql :
       {R"(CREATE TABLE "ba""re"(a))", R"(CREATE INDEX rare ON "ba""re"(a) WHERE a <= 5)",
        "CREATE TABLE keyed(a PRIMARY KEY) WITHOUT ROWID", "CREATE TABLE listed(a)",
        "CREATE INDEX every ON listed(a)", "CREATE INDEX some ON listed(a) WHERE a <= 5000"}) {
    Must(sql);
  }
  for (const char* table : {R"("ba""re")", "keyed", "listed"}) {
    Must(Counting(absl::StrCat("INSERT INTO ", table, " SELECT x FROM n"), 30000));
  }
  Restart();
  MustExecute(InsertTag("queued behind the chore"));
  for (const auto& [name, rows] : {std::pair{"ba\"re", 30000},
                                   {"rare", 5},
                                   {"keyed", 30000},
                                   {"every", 30000},
                                   {"some", 5000}}) {
    EXPECT_EQ(Rows("SELECT CAST(stat AS INT) BETWEEN ?2 / 2 AND ?2 * 2 FROM sqlite_stat1 "
                   "WHERE coalesce(idx, tbl) = ?1",
                   name, rows),
              Lines{"1"})
        << name;
  }
}

TEST_F(StatisticsTest, SmallTablesGetWhatAnalyzeWouldGiveThem) {
  Outsider outsider(daemon.database());
  outsider.Rows(R"sql(
      CREATE TABLE "mi(x"(a, b TEXT COLLATE NOCASE, c, id TEXT UNIQUE);
      CREATE INDEX plain ON "mi(x"(a DESC, b);
      CREATE INDEX exact ON "mi(x"(b COLLATE BINARY, c);
      CREATE INDEX computed ON "mi(x"(max(a, 3) DESC /* , ) */, b || ',)' COLLATE NOCASE ASC);
      CREATE INDEX some ON "mi(x"(c) WHERE a > 4 OR c IS NULL -- Few.
      ;
      CREATE INDEX none ON "mi(x"(c) WHERE a < 0;
      CREATE TABLE keyed(a, b, c, PRIMARY KEY (a, b DESC), UNIQUE (c)) WITHOUT ROWID;
      CREATE TABLE bare(a);)sql" +
                Counting(R"(INSERT INTO "mi(x" SELECT x % 7, char(65 + x % 3 + x % 2 * 32),
                            nullif(x % 290, 5), x FROM n;)",
                         300) +
                Counting("INSERT INTO keyed SELECT x % 4, x, x FROM n;", 90) +
                Counting("INSERT INTO bare SELECT x FROM n;", 3));
  Refresh();
  const Lines sampled = Statistics();
  EXPECT_EQ(sampled.size(), 9);
  outsider.Rows("ANALYZE");
  EXPECT_EQ(sampled, Statistics());
  EXPECT_THAT(Refresh(), testing::IsEmpty());

  outsider.Rows(R"(DELETE FROM keyed; DELETE FROM "mi(x")");
  Refresh();
  EXPECT_EQ(Statistics(), Lines{"bare|NULL|3"});
}

TEST_F(StatisticsTest, AnIndexThatStartsWithManyNullsIsStillSeenToBeSelective) {
  Must(Counting("INSERT INTO item(tag) SELECT iif(x > 5000, x, NULL) FROM n", 10000));
  Refresh();
  EXPECT_THAT(Statistics(), testing::ElementsAre(testing::EndsWith(" 2")));
}

TEST_F(StatisticsTest, UnknownCollationsAndModulesKeepNoOtherIndexFromBeingSampled) {
  ASSERT_EQ(daemon.Stop(), 0);
  Outsider(daemon.database()).Rows(R"(
      CREATE TABLE contact(name, age);
      CREATE INDEX by_name ON contact(name COLLATE NOCASE);
      CREATE INDEX by_age ON contact(age);
      CREATE TABLE word(text COLLATE NOCASE PRIMARY KEY) WITHOUT ROWID;
      INSERT INTO contact VALUES ('a', 1), ('b', 1);
      INSERT INTO word VALUES ('a');
      INSERT INTO item(tag) VALUES ('a');
      PRAGMA writable_schema = ON;
      UPDATE sqlite_schema SET sql = replace(sql, 'NOCASE', 'LOCALIZED');
      INSERT INTO sqlite_schema VALUES ('table', 'v', 'v', 0, 'CREATE VIRTUAL TABLE v USING vec0'))");
  Restart();
  MustExecute(InsertTag("queued behind the chore"));
  EXPECT_THAT(daemon.log(), testing::Not(HasSubstr("failed")));
  EXPECT_THAT(Statistics(), testing::IsSupersetOf({"contact|by_age|2 2", "contact|by_name|2",
                                                   "item|sqlite_autoindex_item_1|1 1"}));
  EXPECT_THAT(Refresh(), testing::IsEmpty());
}

TEST_F(StatisticsTest, ThousandsOfTablesTakeManyShortWrites) {
  AddTables(5000);
  const std::vector<int> writes = Refresh();
  EXPECT_GE(writes.size(), 50);
  // Enough for a few scans of the schema's 10,000 rows, and far too little for one for each table.
  EXPECT_THAT(writes, testing::Each(testing::Lt(200)));
  EXPECT_EQ(Rows("SELECT count(*) FROM sqlite_stat1 WHERE stat = '10 1'"), Lines{"5000"});
  EXPECT_THAT(Refresh(), testing::IsEmpty());
}

TEST_F(StatisticsTest, TheDaemonCommitsTheStatisticsOfManyTablesInSteps) {
  AddTables(1000);
  Restart({"--metrics-address", "127.0.0.1:0"});
  // Each of these writes waits for the step that is ahead of it.
  int writes = 0;
  do {
    MustExecute(InsertTag(absl::StrCat(++writes)));
  } while (Rows("SELECT count(*) FROM sqlite_stat1 WHERE tbl GLOB 't*'") != Lines{"1000"});
  int commits = 0;
  for (std::string_view line : ScrapeMetrics(daemon)) {
    if (absl::ConsumePrefix(&line, "inkwell_group_size_count "))
      commits = std::stoi(std::string(line));
  }
  EXPECT_GE(commits - writes, 10);
}

}  // namespace
}  // namespace inkwell::test

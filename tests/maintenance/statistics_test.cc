#include "storage/maintenance/statistics.h"
#include "tests/maintenance/maintenance_fixture.h"

namespace inkwell::test {
namespace {

using StatisticsTest = MaintenanceTest;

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
  const storage::Settings settings;
  const auto writer = storage::Connection::Open(daemon.database(), settings,
                                                {storage::Connection::Mode::kReadWrite})
                          .value();
  ASSERT_OK(storage::RefreshStatistics(*writer));
  EXPECT_THAT(Rows(kPlan).at(0), HasSubstr("by_b"));

  const Lines version = Rows("PRAGMA schema_version");
  ASSERT_OK(storage::RefreshStatistics(*writer));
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

}  // namespace
}  // namespace inkwell::test

// Checks, checkpoints, vacuums and planner statistics.
#include "storage/maintenance/statistics.h"
#include "storage/maintenance/vacuum.h"
#include "tests/maintenance/maintenance_fixture.h"

namespace inkwell::test {
namespace {

using UpkeepTest = MaintenanceTest;
constexpr storage::Connection::Options kWritable{storage::Connection::Mode::kReadWrite};

TEST_F(UpkeepTest, ACheckShowsTheEngineAndTheHistory) {
  WriteFile(shelf.File("0001_a.sql"), "CREATE TABLE a(x);");
  ASSERT_THAT(Inkwell({"migrate", "apply", "--module", "shop", shelf.path()}), Succeeds());
  const Outcome checked = Inkwell({"check"});
  EXPECT_THAT(checked, Succeeds());
  EXPECT_THAT(checked.out, testing::AllOf(HasSubstr("SQLite 3."), HasSubstr("shop 1 ")));
  Outsider(daemon.database()).Rows("UPDATE __cohesive_schema_migrations_v1 SET version = 2");
  EXPECT_THAT(Inkwell({"check"}), ExitsSaying("has version 2 but not version 1"));
}

TEST_F(UpkeepTest, ACheckFailsOnAnOrphan) {
  AddOrphan();
  EXPECT_THAT(Inkwell({"check"}), ExitsSaying("rows of child without a parent in item: 1"));
}

TEST_F(UpkeepTest, DamageIsAFindingAndNotAnError) {
  Fill(1);
  Damage();
  Restart();
  EXPECT_GT(client().Check().value().findings_size(), 0);
  EXPECT_THAT(Inkwell({"check"}), ExitsSaying("CHECK_FAILED"));
}

TEST_F(UpkeepTest, ACheckpointEmptiesTheWalUnlessAnOutsiderReads) {
  Outsider reader(daemon.database());
  reader.Rows("BEGIN; SELECT count(*) FROM item");
  MustExecute(InsertTag("a"));
  const v1::CheckpointResponse held = client().Checkpoint().value();
  EXPECT_FALSE(held.complete());
  EXPECT_GT(held.wal_bytes(), 0);
  reader.Rows("COMMIT");
  const v1::CheckpointResponse freed = client().Checkpoint().value();
  EXPECT_TRUE(freed.complete());
  EXPECT_EQ(freed.wal_bytes(), 0);
  MustExecute(InsertTag("b"));
  daemon.Kill();
  Restart();
  EXPECT_EQ(Tags(), (Lines{"a", "b"}));
}

TEST_F(UpkeepTest, AVacuumShrinksTheFileAndSqlStillMayNot) {
  Fill(2);
  Must("DELETE FROM item");
  MustExecute(InsertTag("a"));
  const v1::VacuumResponse done = client().Vacuum().value();
  EXPECT_GT(done.bytes_before(), 2'000'000);
  EXPECT_LT(done.bytes_after(), 100'000);
  EXPECT_EQ(std::filesystem::file_size(daemon.database()), done.bytes_after());
  EXPECT_THAT(Try("VACUUM"), Fails(Code::kPermissionDenied));
  MustExecute(InsertTag("b"));
  EXPECT_EQ(Tags(), (Lines{"a", "b"}));
}

TEST_F(UpkeepTest, ACancelledVacuumChangesNothing) {
  Must(Counting("INSERT INTO item(tag) SELECT x FROM n", 20000));
  Must("DELETE FROM item WHERE id > 10000");
  const Lines free_pages = Rows("PRAGMA freelist_count");
  const storage::Settings settings;
  const auto writer = storage::Connection::Open(daemon.database(), settings, kWritable).value();
  int checks = 0;
  const auto cancel = [&] { return ++checks > 10 ? kCancelled() : absl::OkStatus(); };
  const storage::Supervision supervision(*writer, cancel);
  v1::VacuumResponse response;
  EXPECT_THAT(storage::Vacuum(*writer, response), Fails(Code::kCancelled));
  EXPECT_EQ(Rows("PRAGMA freelist_count"), free_pages);
}

TEST_F(UpkeepTest, StatisticsAreGatheredAtStartAndReadersFollowThem) {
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
  const auto writer = storage::Connection::Open(daemon.database(), settings, kWritable).value();
  ASSERT_OK(storage::RefreshStatistics(*writer));
  EXPECT_THAT(Rows(kPlan).at(0), HasSubstr("by_b"));

  const Lines version = Rows("PRAGMA schema_version");
  ASSERT_OK(storage::RefreshStatistics(*writer));
  EXPECT_EQ(Rows("PRAGMA schema_version"), version);
}

TEST_F(UpkeepTest, TheRowsOfEveryKindOfLargeTableAndIndexAreEstimated) {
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

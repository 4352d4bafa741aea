// Migrations as other tools write them, with PRAGMAs and transactions of their own.
#include <absl/strings/str_cat.h>

#include "tests/migrations/migration_fixture.h"

namespace inkwell::test {
namespace {

class OtherToolsTest : public MigrateCommandTest {
 protected:
  void SetUp() override {
    MigrateCommandTest::SetUp();
    Must("CREATE TABLE parent(id INTEGER PRIMARY KEY, name)");
    Must("CREATE TABLE child(parent REFERENCES parent ON DELETE CASCADE)");
    Must("INSERT INTO parent VALUES (1, 'a'), (2, 'b')");
    Must("INSERT INTO child VALUES (1), (2)");
  }

  Lines Children() { return Rows("SELECT parent FROM child ORDER BY 1"); }
  void ExpectKeysEnforced() {
    EXPECT_THAT(Try("INSERT INTO child VALUES (404)"), Fails(Code::kFailedPrecondition));
  }
};

TEST_F(OtherToolsTest, ARebuildAppliesInEachToolsFrame) {
  const std::string copy =
      "CREATE TABLE new_parent(id INTEGER PRIMARY KEY, name NOT NULL);\n"
      "INSERT INTO new_parent SELECT * FROM parent;\n";
  const std::string swap = "DROP TABLE parent;\nALTER TABLE new_parent RENAME TO parent;\n";
  Files files;
  for (const std::string& text : {
           // Prisma, new and old.
           absl::StrCat(
               "-- RedefineTables\nPRAGMA defer_foreign_keys=ON;\nPRAGMA foreign_keys=OFF;\n", copy,
               swap, "PRAGMA foreign_keys=ON;\nPRAGMA defer_foreign_keys=OFF;\n"),
           absl::StrCat("PRAGMA foreign_keys=OFF;\n", copy, swap,
                        "PRAGMA foreign_key_check;\nPRAGMA foreign_key_check(\"parent\");\n"
                        "PRAGMA foreign_keys=ON;\n"),
           // Drizzle.
           absl::StrCat("PRAGMA foreign_keys=OFF;--> statement-breakpoint\n", copy,
                        "--> statement-breakpoint\n", swap, "PRAGMA foreign_keys=ON;"),
           // EF Core.
           absl::StrCat("BEGIN TRANSACTION;\n", copy, "SELECT changes();\nCOMMIT;\n",
                        "PRAGMA foreign_keys = 0;\nBEGIN TRANSACTION;\n", swap,
                        "COMMIT;\nPRAGMA foreign_keys = 1;\n"),
           // Alembic, and by hand.
           absl::StrCat("BEGIN;\n-- Running upgrade 1a -> 2b\n", copy, swap, "COMMIT;\n"),
           absl::StrCat("pragma main.Foreign_Keys('no'); begin immediate transaction t;", copy,
                        swap, "end transaction"),
       }) {
    files[absl::StrCat(files.size() + 1, "_rebuild.sql")] = text;
    EXPECT_EQ(Migrate("plan", files).exit_code, 0) << text;
    const Outcome outcome = Migrate("apply", files);
    ASSERT_EQ(outcome.exit_code, 0) << text << outcome.err;
    EXPECT_THAT(Children(), ElementsAre("1", "2")) << text;
    ExpectKeysEnforced();
  }
}

TEST_F(OtherToolsTest, ADumpLoadsThoughAChildComesBeforeItsParent) {
  const Files dump = {{"1_dump.sql", R"(PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE c(p references p);
INSERT INTO c VALUES(1);
CREATE TABLE p(id integer primary key autoincrement);
INSERT INTO p VALUES(1);
ANALYZE sqlite_schema;
INSERT INTO sqlite_stat1 VALUES('p',NULL,'1');
PRAGMA writable_schema=ON;
CREATE TABLE IF NOT EXISTS sqlite_sequence(name,seq);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('p',8);
PRAGMA writable_schema=OFF;
COMMIT;
)"}};
  const Outcome outcome = Migrate("apply", dump);
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  Must("INSERT INTO p DEFAULT VALUES");
  EXPECT_THAT(Rows("SELECT * FROM c UNION ALL SELECT max(id) FROM p"), ElementsAre("1", "9"));
  Outside("DELETE FROM __cohesive_schema_migrations_v1");
  EXPECT_THAT(Migrate("baseline", dump).out, HasSubstr("recorded"));
}

TEST_F(OtherToolsTest, WithKeysOffNothingCascadesUntilOnOrTheEndOfTheVersion) {
  const std::string off = "PRAGMA foreign_keys = OFF";
  Versions plan = {{off, "DELETE FROM parent", "INSERT INTO parent VALUES (1, 'c'), (2, 'd')"},
                   {"DELETE FROM parent WHERE id = 1"}};
  ASSERT_OK(Apply(plan));
  EXPECT_THAT(Children(), ElementsAre("2"));
  plan.push_back({off, "PRAGMA foreign_keys = ON", "DELETE FROM parent"});
  ASSERT_OK(Apply(plan));
  EXPECT_THAT(Children(), IsEmpty());
}

TEST_F(OtherToolsTest, NoPragmaLetsARunLeaveANewOrphan) {
  Outside("PRAGMA foreign_keys = OFF; INSERT INTO child VALUES (7)");
  const std::string off = "PRAGMA foreign_keys = OFF";
  const std::string defer = "PRAGMA defer_foreign_keys = ON";
  const std::string orphan = "INSERT INTO child VALUES (9)";
  for (const Lines& statements :
       std::vector<Lines>{{off, orphan},
                          {off, "BEGIN", orphan, "COMMIT", "PRAGMA foreign_keys = ON", off},
                          {off, "DELETE FROM parent"},
                          {off, "INSERT INTO child VALUES (7)"},
                          {off, "DELETE FROM child WHERE parent = 7", orphan},
                          {off, "ALTER TABLE child ADD other REFERENCES parent DEFAULT 9"},
                          {"CREATE TABLE late(p REFERENCES parent DEFERRABLE INITIALLY DEFERRED)",
                           "INSERT INTO late VALUES (9)", off},
                          {defer, orphan, "PRAGMA defer_foreign_keys = OFF"}}) {
    SCOPED_TRACE(testing::PrintToString(statements));
    EXPECT_THAT(DryRun({statements}), Fails(Code::kFailedPrecondition, "BROKEN_FOREIGN_KEYS"));
    EXPECT_THAT(Apply({statements}), Fails(Code::kFailedPrecondition, "BROKEN_FOREIGN_KEYS"));
    EXPECT_THAT(Children(), ElementsAre("1", "2", "7"));
    ExpectKeysEnforced();
  }
  EXPECT_OK(Apply({{defer, orphan, "INSERT INTO parent VALUES (9, 'i')"}}));
}

TEST_F(OtherToolsTest, ACommitInAMigrationKeepsNothingFromAFailedRun) {
  Versions plan = {{"PRAGMA foreign_keys = OFF", "BEGIN", "DELETE FROM child",
                    "PRAGMA user_version = 7", "COMMIT", "DROP TABLE missing"}};
  EXPECT_THAT(Apply(plan), FailsSaying(Code::kInvalidArgument, "no such table"));
  plan[0].pop_back();
  EXPECT_OK(DryRun(plan));
  EXPECT_THAT(Children(), ElementsAre("1", "2"));
  EXPECT_THAT(Outside("PRAGMA user_version"), ElementsAre("0"));
  ExpectKeysEnforced();
  EXPECT_OK(Apply(plan));
  EXPECT_THAT(Children(), IsEmpty());
  EXPECT_THAT(Outside("PRAGMA user_version"), ElementsAre("7"));
}

TEST_F(OtherToolsTest, WhatDriversSendOnConnectingApplies) {
  EXPECT_OK(
      Apply({{"PRAGMA journal_mode = WAL", "PRAGMA foreign_keys = ON", "PRAGMA busy_timeout = 5000",
              "PRAGMA synchronous = FULL", "DELETE FROM child", "PRAGMA optimize"}}));
  EXPECT_THAT(Children(), IsEmpty());
}

TEST_F(OtherToolsTest, WhatCannotBeHonouredIsRefusedWithItsLine) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"BEGIN; ROLLBACK; -- due to errors", "cannot hold ROLLBACK"},
           {"SAVEPOINT s;", "cannot hold SAVEPOINT"},
           {"BEGIN; DELETE FROM parent;", "this BEGIN has no COMMIT"},
           {"BEGIN; BEGIN; COMMIT;", "before the COMMIT of the last one"},
           {"END;", "this COMMIT has no BEGIN"},
           {"BEGIN TRANSACTION DELETE FROM parent; COMMIT;", "near \"FROM\": syntax error"},
           {"PRAGMA foreign_keys = OFF DELETE FROM parent;", ""},
           {"PRAGMA foreign_keys = perhaps;", "takes ON or OFF"},
           {"PRAGMA journal_mode = DELETE;", "journal_mode"},
           {"PRAGMA ignore_check_constraints = ON;", "ignore_check_constraints"},
           {"PRAGMA writable_schema = ON; DELETE FROM sqlite_schema;", "may not be modified"},
           {"VACUUM;", "inkwell vacuum"}}) {
    const Outcome outcome = Migrate("apply", {{"1_a.sql", "DELETE FROM child;\n" + text}});
    EXPECT_EQ(outcome.exit_code, 1) << text;
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("1_a.sql:2: "), HasSubstr(cause))) << text;
    EXPECT_THAT(Children(), ElementsAre("1", "2")) << text;
  }
}

}  // namespace
}  // namespace inkwell::test

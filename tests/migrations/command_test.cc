#include <absl/strings/str_replace.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "storage/migrations/history.h"
#include "tests/migrations/migration_fixture.h"

namespace inkwell::test {
namespace {

TEST_F(MigrateCommandTest, FingerprintsAreThoseOfTheDotNetAdapter) {
  const auto cases =
      nlohmann::json::parse(ReadFile("tests/vectors/migration_fingerprints.json"))["cases"];
  ASSERT_FALSE(cases.empty());
  for (const nlohmann::json& each : cases) {
    SCOPED_TRACE(each["name"].get<std::string>());
    const int version = each["version"];
    const std::string fingerprint = each["fingerprint"];
    v1::Migration migration = PlanOf({each["statements"].get<Lines>()}).migrations(0);
    migration.set_version(version);
    EXPECT_EQ(storage::Fingerprint(migration), fingerprint);
    if (version == INT32_MAX) continue;  // No plan is that long.
    nlohmann::json plan;
    for (int i = 1; i <= version; ++i) {
      plan["migrations"].push_back({{"version", i}, {"statements", each["statements"]}});
    }
    const Outcome outcome = Migrate("plan", {{"plan.json", plan.dump()}});
    EXPECT_THAT(outcome.out, HasSubstr(fingerprint)) << outcome.err;
  }
}

TEST_F(MigrateCommandTest, EveryFormOfAFileHasTheFingerprintOfItsStatements) {
  const Lines statements = {
      "-- A log; of tags.\nCREATE TABLE log(\n  note\n);",
      "CREATE TRIGGER noted AFTER INSERT ON item BEGIN\n  INSERT INTO log VALUES ('; END;');\n"
      "  INSERT INTO log SELECT CASE new.tag WHEN 'a' THEN 1 END;\nEND;"};
  const std::string clean = statements[0] + "\n" + statements[1] + "\n";
  const Outcome first =
      Migrate("apply", {{"0001_log.sql", absl::StrReplaceAll(clean, {{"\n", "\r\n"}})}});
  ASSERT_EQ(first.exit_code, 0) << first.err;
  EXPECT_THAT(Apply({statements}).value().applied(), IsEmpty());
  for (const Files& files : std::vector<Files>{
           {{"0001_log.sql", clean}, {"README.md", "Notes"}, {".0001_log.sql.swp", ""}},
           {{"1_LOG.SQL", "\xEF\xBB\xBF" + clean}},
           {{"0001_log.sql", "\n \n" + statements[0] + " \n\n\n" + statements[1] + "\n-- End"}}}) {
    EXPECT_EQ(Migrate("apply", files).out, "app is up to date at version 1\n");
  }
  MustExecute(InsertTag("a"));
  EXPECT_THAT(Rows("SELECT note FROM log"), ElementsAre("; END;", "1"));
}

TEST_F(MigrateCommandTest, AMistakeNamesItsFileAndLine) {
  const std::string good = "CREATE TABLE a(x);\n";
  ExpectRefusal("plan", {}, "has no file like");
  ExpectRefusal("plan", {{"1_a.sql", good}, {"3_c.sql", good}}, "3_c.sql has version 3, but");
  ExpectRefusal("plan", {{"1_a.sql", good}, {"01_b.sql", good}}, "both have version 1");
  for (const std::string name : {"V2_b.sql", "2_b.sql.txt", "2_b", "R__b.sql", "2_b.down.sql"}) {
    ExpectRefusal("plan", {{"1_a.sql", good}, {name, good}}, name + ": ");
  }
  ExpectRefusal("plan", {{"1_a.sql", "-- Later.\n"}}, "1_a.sql has no statement");
  ExpectRefusal("plan", {{"1_a.sql", std::string("\xFF\xFE-\0-\0", 6)}}, "UTF-16");
  for (const char* line :
       {"-- caf\xE9", "-- c\rDROP TABLE a;", "COMMIT;", "/* open", ";", "CREATE TABEL b(x);",
        "CREATE TABLE b(x\u00a0TEXT);", "INSERT INTO a VALUES ('open);"}) {
    ExpectRefusal("plan", {{"1_a.sql", good + line}}, "1_a.sql:2: ");
  }
  ExpectRefusal("apply", {{"1_a.sql", good}, {"2_b.sql", "DROP TABLE a;\n\n-- c\nDROP TABLE b;"}},
                "2_b.sql:4: no such table: b");
}

TEST_F(MigrateCommandTest, AJsonPlanIsTakenVerbatim) {
  const Outcome outcome = Migrate(
      "apply", {{"plan.json",
                 R"({"migrations": [{"version": 1, "statements": [" DROP\r\nTABLE item "]}]})"}});
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_THAT(Apply({{" DROP\r\nTABLE item "}}).value().applied(), IsEmpty());
  ExpectRefusal("plan", {{"plan.json", R"({"module": "other"})"}}, "is for the module other");
  ExpectRefusal("plan", {{"plan.json", R"({"migration": []})"}}, "plan.json is neither");
}

TEST_F(MigrateCommandTest, StatusShowsEachVersionAndFailsOnAMismatch) {
  Files files = {{"1_a.sql", "CREATE TABLE a(x);"}};
  ASSERT_EQ(Migrate("apply", files).exit_code, 0);
  files["2_b.sql"] = "CREATE TABLE b(x);";
  EXPECT_THAT(Migrate("apply", files, {"--dry-run"}).out, HasSubstr("would apply"));
  const Outcome status = Migrate("status", files, {"--format", "json"});
  EXPECT_EQ(status.exit_code, 0);
  EXPECT_EQ(status.out, R"({"version":1,"state":"applied","file":"1_a.sql"}
{"version":2,"state":"pending","file":"2_b.sql"}
)");
  files["1_a.sql"] = "CREATE TABLE a(y);";
  ExpectRefusal("status", files, "1_a.sql: version 1 of module app differs");
}

TEST_F(MigrateCommandTest, BaselinePrintsTheDifferencesAndFails) {
  Must("CREATE TABLE a(x)");
  const Outcome differing = Migrate("baseline", {{"1_a.sql", "CREATE TABLE a(y);"}});
  EXPECT_EQ(differing.exit_code, 1);
  EXPECT_EQ(differing.out, "table a\n  planned: CREATE TABLE a(y)\n  live:    CREATE TABLE a(x)\n");
  EXPECT_THAT(Migrate("baseline", {{"1_a.sql", "CREATE TABLE a(x);"}}).out, HasSubstr("recorded"));
  EXPECT_EQ(RecordedVersions(), 1);
}

TEST_F(MigrateCommandTest, ALongPlanWithALargeSeedFileApplies) {
  Files files;
  const std::string insert = "INSERT INTO item(body) VALUES ('" + std::string(1000, ';') + "');\n";
  for (int i = 0; i < 10'000; ++i) files["1_seed.sql"] += insert;
  for (int version = 2; version <= 500; ++version) {
    files[absl::StrCat(version, "_row.sql")] = "INSERT INTO item DEFAULT VALUES;";
  }
  const Outcome outcome = Migrate("apply", files);
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_THAT(Rows("SELECT count(*) FROM item"), ElementsAre("10499"));
}

}  // namespace
}  // namespace inkwell::test

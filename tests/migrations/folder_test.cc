#include <absl/strings/str_cat.h>

#include "tests/migrations/migration_fixture.h"

namespace inkwell::test {
namespace {

class FolderTest : public MigrateCommandTest {
 protected:
  // Each file adds its own name as a tag.
  static Files Named(const Lines& names) {
    Files files;
    for (const std::string& name : names) {
      files[name] = absl::StrCat("INSERT INTO item(tag) VALUES ('", name, "');");
    }
    return files;
  }
  Lines Ran() { return Rows("SELECT tag FROM item ORDER BY id"); }
  void StartOver() { Outside("DELETE FROM item; DROP TABLE __cohesive_schema_migrations_v1"); }
};

TEST_F(FolderTest, EachToolsNamesApplyInOrder) {
  for (const auto& [ordered, ignored] : std::vector<std::pair<Lines, Lines>>{
           {{"0000_b.sql", "0001_a.sql"}, {"meta/_journal.json"}},
           {{"000001_b.up.sql", "000002_a.up.sql"}, {"000001_b.down.sql", "000002_a.down.sql"}},
           {{"V1__a.sql", "V1.1__b.sql", "V1_2__c.sql", "V1.10__d.sql", "V2.sql", "V10__e.sql"},
            {"U1__a.sql", "V3__notes.txt"}},
           {{"20270104120000_b.sql", "20270301090000_a.sql"}, {}},
           {{"1_a.sql", "2_b.sql", "1799064000_c.up.sql"}, {"1799064000_c.down.sql"}},
           {{"0_init/migration.sql", "20270104120000_a/migration.sql"}, {"migration_lock.toml"}}}) {
    Files files = Named(ordered);
    files.merge(Named(ignored));
    const Outcome outcome = Migrate("apply", files);
    ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr(absl::StrCat("1  applied  ", ordered[0])));
    EXPECT_EQ(Ran(), ordered);
    StartOver();
  }
}

TEST_F(FolderTest, AFileThatSortsBeforeAnAppliedOneIsRefused) {
  for (const auto& [applied, late] : std::vector<std::pair<Lines, std::string>>{
           {{"20270104120000_a.sql", "20270301090000_c.sql"}, "20270201000000_b.sql"},
           {{"V1__a.sql", "V2__c.sql"}, "V1.1__b.sql"},
           {{"0001_b.sql"}, "0000_a.sql"}}) {
    Files files = Named(applied);
    ASSERT_EQ(Migrate("apply", files).exit_code, 0);
    files.merge(Named({late}));
    for (const char* verb : {"apply", "status", "baseline"}) {
      ExpectRefusal(verb, files, late + ": version ");
      ExpectRefusal(verb, files, "sorts before a migration that has been applied");
    }
    EXPECT_EQ(Ran(), applied);
    StartOver();
  }
}

TEST_F(FolderTest, AnOrderThatIsInDoubtIsRefused) {
  ExpectRefusal("plan", Named({"0000_a.sql", "0002_c.sql"}), "no file has version 1");
  ExpectRefusal("plan", Named({"0002_b.sql"}), "no file has version 1");
  ExpectRefusal("plan", Named({"V1__a.sql", "V1.0__b.sql"}), "both have version 1");
  ExpectRefusal("plan", Named({"1_a.sql", "V2__b.sql"}), "order is unclear");
  ExpectRefusal("plan", Named({"20270104120000_a.sql", "20270105_b.sql"}), "order is unclear");
  ExpectRefusal("plan", Named({"1_a/up.sql"}), "1_a: a migration is named like");
  ExpectRefusal("plan", Named({std::string(30, '9') + ".sql"}), "a migration is named like");
}

}  // namespace
}  // namespace inkwell::test

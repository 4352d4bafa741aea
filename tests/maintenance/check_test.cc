#include "tests/maintenance/maintenance_fixture.h"

namespace inkwell::test {
namespace {

using CheckTest = MaintenanceTest;

TEST_F(CheckTest, ACheckShowsTheEngineAndTheHistory) {
  WriteFile(shelf.File("0001_a.sql"), "CREATE TABLE a(x);");
  ASSERT_THAT(Inkwell({"migrate", "apply", "--module", "shop", shelf.path()}), Succeeds());
  const Outcome checked = Inkwell({"check"});
  EXPECT_THAT(checked, Succeeds());
  EXPECT_THAT(checked.out, testing::AllOf(HasSubstr("SQLite 3."), HasSubstr("shop 1 ")));
  Outsider(daemon.database()).Rows("UPDATE __cohesive_schema_migrations_v1 SET version = 2");
  EXPECT_THAT(Inkwell({"check"}), ExitsSaying("has version 2 but not version 1"));
}

TEST_F(CheckTest, ACheckFailsOnAnOrphan) {
  AddOrphan();
  EXPECT_THAT(Inkwell({"check"}), ExitsSaying("rows of child without a parent in item: 1"));
}

TEST_F(CheckTest, DamageIsAFindingAndNotAnError) {
  Fill(1);
  Damage();
  Restart();
  EXPECT_GT(client().Check().value().findings_size(), 0);
  EXPECT_THAT(Inkwell({"check"}), ExitsSaying("CHECK_FAILED"));
}

}  // namespace
}  // namespace inkwell::test

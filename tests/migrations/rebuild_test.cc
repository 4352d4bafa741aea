#include "tests/migrations/migration_fixture.h"

namespace inkwell::test {
namespace {

class RebuildTest : public MigrationTest {
 protected:
  void SetUp() override {
    MigrationTest::SetUp();
    Must("CREATE TABLE child(item REFERENCES item ON DELETE CASCADE)");
    Must("INSERT INTO item(id) VALUES (1), (2)");
    Must("INSERT INTO child VALUES (1), (2)");
  }

  static Lines Rebuild(const std::string& table, const std::string& definition,
                       const std::string& rows) {
    return {"CREATE TABLE fresh" + definition, "INSERT INTO fresh " + rows,
            "DROP TABLE IF EXISTS main.[" + table + "]", "ALTER TABLE fresh RENAME TO " + table};
  }
  static Lines RebuildItem(const std::string& rows = "SELECT id FROM item") {
    return Rebuild("item", "(id INTEGER PRIMARY KEY)", rows);
  }
  Lines Children() { return Rows("SELECT item FROM child ORDER BY 1"); }
  void ExpectKeysEnforced() {
    EXPECT_THAT(Try("INSERT INTO child VALUES (404)"), Fails(Code::kFailedPrecondition));
  }
};

TEST_F(RebuildTest, RebuildingAParentKeepsItsChildrenAndADeleteStillCascades) {
  ASSERT_OK(Apply({RebuildItem()}));
  EXPECT_THAT(Children(), ElementsAre("1", "2"));
  ASSERT_OK(Apply({RebuildItem(), RebuildItem(), {"DELETE FROM item WHERE id = 1"}}));
  EXPECT_THAT(Children(), ElementsAre("2"));
  ExpectKeysEnforced();
}

TEST_F(RebuildTest, ARunThatBreaksAKeyIsRefused) {
  const Lines rename_first = {"ALTER TABLE item RENAME TO old",
                              "CREATE TABLE item(id INTEGER PRIMARY KEY)",
                              "INSERT INTO item SELECT id FROM old", "DROP TABLE old"};
  for (const auto& [statements, cause] : std::vector<std::pair<Lines, std::string>>{
           {RebuildItem("VALUES (1)"), "child would refer to (2)"},
           {rename_first, "old, which is gone"},
           {{"DELETE FROM child", "DROP TABLE ITEM"}, "item, which is gone"},
           {Rebuild("item", "(id)", "SELECT id FROM item"), "unique key"}}) {
    EXPECT_THAT(DryRun({statements}), Fails(Code::kFailedPrecondition, "BROKEN_FOREIGN_KEYS"));
    EXPECT_THAT(Apply({statements}), FailsSaying(Code::kFailedPrecondition, cause));
  }
  EXPECT_THAT(Children(), ElementsAre("1", "2"));
}

TEST_F(RebuildTest, RefillingADroppedParentDoesNotHideAnotherDeferredViolation) {
  Outside(
      "CREATE TABLE p(id PRIMARY KEY); CREATE TABLE c(p REFERENCES p DEFERRABLE INITIALLY "
      "DEFERRED);"
      "CREATE TABLE other(item REFERENCES item DEFERRABLE INITIALLY DEFERRED);"
      "INSERT INTO p VALUES (1); INSERT INTO c VALUES (1)");
  EXPECT_THAT(Apply({{"INSERT INTO other VALUES (404)", "DROP TABLE p",
                      "CREATE TABLE p(id PRIMARY KEY)", "INSERT INTO p VALUES (1)"}}),
              Fails(Code::kFailedPrecondition, "BROKEN_FOREIGN_KEYS"));
}

TEST_F(RebuildTest, KeysAreEnforcedAgainAfterAFailedDrop) {
  EXPECT_THAT(Apply({{"DROP TABLE missing"}}), Fails(Code::kInvalidArgument));
  ExpectKeysEnforced();
}

TEST_F(RebuildTest, OldOrphansDoNotBlockARebuildOfEitherTable) {
  Outside("PRAGMA foreign_keys = OFF; INSERT INTO child VALUES (9)");
  const Lines rebuild_child = Rebuild(
      "child", "(item PRIMARY KEY REFERENCES item DEFERRABLE INITIALLY DEFERRED) WITHOUT ROWID",
      "SELECT item FROM child");
  const Lines again = Rebuild("child", "(item REFERENCES item)", "SELECT item FROM child");
  ASSERT_OK(Apply({RebuildItem(), rebuild_child, again, {"ALTER TABLE item RENAME TO thing"}}));
  EXPECT_THAT(Children(), ElementsAre("1", "2", "9"));
  ExpectKeysEnforced();
}

TEST_F(RebuildTest, OldOrphansDoNotExcuseNewOnes) {
  Outside(
      "PRAGMA foreign_keys = OFF; INSERT INTO child VALUES (9);"
      "CREATE TABLE p(id PRIMARY KEY); CREATE TABLE c(p REFERENCES p)");
  for (const char* sql : {"UPDATE child SET item = 8 WHERE item = 9",
                          "INSERT INTO child VALUES (9)", "INSERT INTO c VALUES (1)"}) {
    EXPECT_THAT(Apply({RebuildItem(), {sql}}),
                Fails(Code::kFailedPrecondition, "BROKEN_FOREIGN_KEYS"))
        << sql;
  }
}

}  // namespace
}  // namespace inkwell::test

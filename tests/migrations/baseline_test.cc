#include "tests/migrations/migration_fixture.h"

namespace inkwell::test {
namespace {

class BaselineTest : public MigrationTest {
 protected:
  Lines Differences(const Versions& plan, bool dry_run = false) {
    auto request = PlanOf<v1::BaselineMigrationsRequest>(plan);
    request.set_dry_run(dry_run);
    const v1::BaselineMigrationsResponse response = client().BaselineMigrations(request).value();
    Lines objects;
    for (const auto& difference : response.differences()) objects.push_back(difference.object());
    return objects;
  }
};

TEST_F(BaselineTest, AMatchingSchemaIsRecordedWithoutRunningAnything) {
  const Versions plan = {
      {"create table if not exists \"item\" ( -- rows\n [id] integer primary key, `tag` text "
       "unique)"},
      {"ALTER TABLE item ADD COLUMN body BLOB;", "INSERT INTO item(tag) VALUES ('seed')"}};
  EXPECT_THAT(Differences(plan, /*dry_run=*/true), IsEmpty());
  EXPECT_THAT(Tables(), ElementsAre("item"));
  EXPECT_THAT(Differences(plan), IsEmpty());
  EXPECT_EQ(RecordedVersions(), 2);
  EXPECT_THAT(Apply(plan).value().applied(), IsEmpty());
  EXPECT_THAT(Tags(), IsEmpty());
}

TEST_F(BaselineTest, WhatCanMatterIsADifference) {
  Must("CREATE TABLE t(a TEXT DEFAULT 'x', b DEFAULT NULL)");
  for (const char* columns :
       {"a TEXT DEFAULT 'X', b DEFAULT NULL", "a BLOB DEFAULT 'x', b DEFAULT NULL",
        "A TEXT DEFAULT 'x', b DEFAULT NULL", "a TEXT DEFAULT 'x', b DEFAULT \"NULL\"", "a"}) {
    EXPECT_THAT(Differences({{absl::StrCat("CREATE TABLE t(", columns, ")")}}),
                ElementsAre("table t"))
        << columns;
  }
  EXPECT_EQ(RecordedVersions(), 0);
}

TEST_F(BaselineTest, MissingExtraAndUndroppedObjectsAreDifferences) {
  Outside(
      "CREATE TABLE t(a); CREATE INDEX extra ON t(a); CREATE TABLE dropped(a);"
      "CREATE TRIGGER fired AFTER INSERT ON t BEGIN SELECT 1; END");
  EXPECT_THAT(Differences({{"CREATE TABLE t(a)", "CREATE TABLE dropped(a)"},
                           {"DROP TABLE dropped", "CREATE VIEW missing AS SELECT 1"}}),
              ElementsAre("view missing", "index extra", "table dropped", "trigger fired"));
}

}  // namespace
}  // namespace inkwell::test

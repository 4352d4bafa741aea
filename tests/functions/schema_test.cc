#include "tests/support/fixture.h"
#include "tests/support/outsider.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;

class ExactSchemaTest : public DaemonTest {
 protected:
  absl::Status Migrate(std::string_view sql) {
    v1::ApplyMigrationsRequest request;
    request.set_module("prices");
    v1::Migration& migration = *request.add_migrations();
    migration.set_version(1);
    migration.add_statements(sql);
    return client().ApplyMigrations(request).status();
  }

  static auto IsOnlyForQueries() {
    return FailsSaying(Code::kPermissionDenied, "only for queries");
  }
};

TEST_F(ExactSchemaTest, NoWayOfChangingTheSchemaCanMakeItNeedThem) {
  const Lines before = Rows("SELECT sql FROM sqlite_schema");
  for (const char* ddl : {
           "CREATE TABLE t(a TEXT COLLATE decimal)",
           "CREATE TABLE t(a TEXT collate /* */ 'INSTANT')",
           "CREATE TABLE t(a TEXT COLLATE \xEF\xBB\xBFinstant)",
           "CREATE TABLE t(a, UNIQUE (a COLLATE [decimal]))",
           "CREATE TABLE t(a DEFAULT (decimal_add(1, 2)))",
           "CREATE TABLE t(a CHECK (\"Decimal_Cmp\" (a, 0) > 0))",
           "CREATE TABLE t(a, b AS (decimal_sub(a, 1)) STORED)",
           "ALTER TABLE item ADD COLUMN price TEXT COLLATE decimal",
           "ALTER TABLE item ADD COLUMN twice AS (decimal_mul(tag, 2))",
           "CREATE UNIQUE INDEX i ON item(tag COLLATE decimal)",
           "CREATE INDEX i ON item(decimal_cmp(tag, 1))",
           "CREATE INDEX i ON item(tag) WHERE decimal_cmp(tag, 0)",
           "CREATE VIEW v AS SELECT decimal_sum(tag) AS materialized FROM item",
           "CREATE VIEW v AS SELECT 1 FROM item a JOIN item b ON decimal_cmp(a.tag, b.tag)",
           "CREATE VIEW v AS SELECT 1 IS DISTINCT FROM decimal_sub(2, 1)",
           "CREATE VIEW v AS SELECT tag FROM item ORDER BY tag COLLATE instant",
           "CREATE TRIGGER g AFTER INSERT ON item BEGIN SELECT 1; SELECT `decimal_add`(1, 2); END",
       }) {
    SCOPED_TRACE(ddl);
    EXPECT_THAT(Try(ddl), Fails(Code::kPermissionDenied, "FORBIDDEN_SQL"));
    EXPECT_THAT(client().BeginWrite().Execute(Sql(ddl)), IsOnlyForQueries());
    EXPECT_THAT(Migrate(ddl), IsOnlyForQueries());
  }
  EXPECT_EQ(Rows("SELECT sql FROM sqlite_schema"), before);
}

TEST_F(ExactSchemaTest, TheirNamesAreFreeForAnythingElse) {
  for (const char* ddl : {
           "CREATE TABLE decimal_sum(decimal decimal(10, 2), instant, decimal_add decimal_mul(3))",
           "CREATE TABLE IF NOT EXISTS main.decimal_sub(a REFERENCES decimal_sum(decimal))",
           "CREATE TABLE t(a DEFAULT 'decimal_add(1, 2)' /* COLLATE decimal */, \"COLLATE\" "
           "instant)",
           "CREATE INDEX decimal ON decimal_sum(instant)",
           "CREATE VIEW decimal_cmp(a) AS WITH x AS (SELECT 1), decimal_add(a, b) AS (SELECT 1, 2) "
           "SELECT a FROM decimal_add",
           "CREATE TRIGGER g AFTER INSERT ON t BEGIN INSERT INTO decimal_sum(instant) VALUES (1); "
           "END",
       }) {
    EXPECT_OK(Try(ddl)) << ddl;
  }
}

TEST_F(ExactSchemaTest, TheBareLibraryCanUseWhatTheyHaveComputed) {
  Must("INSERT INTO item(tag) VALUES (decimal_add('1.25', 1))");
  ASSERT_OK(
      Migrate("CREATE TABLE copy AS "
              "SELECT tag COLLATE decimal AS price, decimal_mul(tag, 2) AS twice FROM item"));
  Must("CREATE INDEX by_price ON copy(price)");
  Outsider outsider(daemon.database());
  EXPECT_FALSE(outsider.Run("SELECT decimal_add(1, 2)").ok());
  EXPECT_THAT(outsider.Rows("SELECT * FROM copy ORDER BY price"), ElementsAre("2.25|4.50"));
  EXPECT_THAT(outsider.Rows("PRAGMA integrity_check"), ElementsAre("ok"));
}

TEST_F(ExactSchemaTest, WhatAnotherProgramPutInTheSchemaBlocksOnlyNewUses) {
  Outsider(daemon.database()).Rows(R"(
      CREATE TABLE theirs(a, b);
      PRAGMA writable_schema = ON;
      UPDATE sqlite_schema
      SET sql = 'CREATE TABLE theirs(a COLLATE decimal, b CHECK (decimal_cmp(b, 0)))'
      WHERE name = 'theirs';
      CREATE VIEW total AS SELECT decimal_sum(a) FROM theirs)");
  Restart();
  EXPECT_OK(Try("CREATE TABLE ours(a)"));
  EXPECT_OK(Try("ALTER TABLE theirs ADD COLUMN c"));
  EXPECT_OK(Try("CREATE INDEX by_b ON theirs(b)"));
  EXPECT_THAT(Try("CREATE INDEX by_a ON theirs(a)"), IsOnlyForQueries());
  EXPECT_OK(Try("DROP VIEW total"));
}

}  // namespace
}  // namespace inkwell::test

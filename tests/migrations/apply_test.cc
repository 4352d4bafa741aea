#include <atomic>
#include <thread>

#include "tests/migrations/migration_fixture.h"

namespace inkwell::test {
namespace {

constexpr char kCreateA[] = "CREATE TABLE a(x)";
constexpr char kCreateB[] = "CREATE TABLE b(x)";

TEST_F(MigrationTest, OnlyThePendingVersionsRun) {
  ASSERT_OK(Apply({{kCreateA}}));
  const Versions plan = {{kCreateA}, {"INSERT INTO a VALUES (1)"}};
  const auto second = Apply(plan);
  ASSERT_OK(second);
  ASSERT_EQ(second->applied_size(), 1);
  EXPECT_EQ(second->applied(0).version(), 2);
  EXPECT_THAT(Apply(plan).value().applied(), IsEmpty());
  EXPECT_THAT(Rows("SELECT x FROM a"), ElementsAre("1"));
}

TEST_F(MigrationTest, TheScanTakesOneStatementThatChangesSomething) {
  Must("CREATE TABLE t(x)");
  for (const char* sql :
       {"drop table t", "/* c */ DROP TABLE t; -- c", "INSERT INTO t VALUES ('a;b')",
        "CREATE TABLE [a;b] (x)", "INSERT OR REPLACE INTO t VALUES (1)",
        "REPLACE INTO t VALUES (1)", "WITH n AS (SELECT 1) INSERT INTO t SELECT * FROM n",
        "ANALYZE", "REINDEX t", "CREATE VIEW v AS SELECT 1",
        "CREATE TRIGGER g INSERT ON t BEGIN SELECT 1; SELECT 2; END;"}) {
    EXPECT_OK(DryRun({{sql}})) << sql;
  }
  for (const char* sql :
       {"", " \u00a0", "-- only a comment", ";DROP TABLE t", "DROP TABLE t;;",
        "DROP TABLE a; DROP TABLE b", "ATTACH 'x' AS x", "BEGIN", "COMMIT", "SELECT 1", "VACUUM",
        "WITH n AS (SELECT 1) SELECT * FROM n", "DROP TABLE t /* open", "DROP TABLE 't",
        "DROP TABLE [t", "DROP TABLE t; -- c\rDROP TABLE item", "INSERT INTO t VALUES (:x)",
        "CREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT 1;",
        "CREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT 1; END; DROP TABLE t"}) {
    EXPECT_THAT(Apply({{sql}}), Fails(Code::kInvalidArgument, "INVALID_PLAN")) << sql;
  }
  // The scan sees one long literal here, and SQLite sees two statements.
  EXPECT_THAT(Apply({{"DROP TABLE t -- \r'\n; DROP TABLE item -- '"}}),
              FailsSaying(Code::kInvalidArgument, "more than one statement"));
}

TEST_F(MigrationTest, APlanNeedsAnIdOfItsOwnAndVersionsFromOne) {
  const auto invalid = Fails(Code::kInvalidArgument, "INVALID_PLAN");
  for (const std::string& id :
       Lines{"", "\u3000", std::string(199, 'm') + "\U0001F680", std::string("a\0b", 3),
             "inkwell.templates", "cohesive.storage.commits/v1"}) {
    EXPECT_THAT(client().ApplyMigrations(PlanOf({{kCreateA}}, id)), invalid) << id;
    EXPECT_THAT(client().BaselineMigrations(PlanOf<v1::BaselineMigrationsRequest>({}, id)),
                invalid);
  }
  v1::ApplyMigrationsRequest gap = PlanOf({{kCreateA}, {kCreateB}});
  gap.mutable_migrations(1)->set_version(3);
  EXPECT_THAT(client().ApplyMigrations(gap), invalid);
  EXPECT_THAT(Apply({{kCreateA}, {}}), invalid);
  EXPECT_OK(client().ApplyMigrations(PlanOf({{kCreateA}}, std::string(198, 'm') + "\U0001F680")));
}

TEST_F(MigrationTest, AHistoryFailureNamesTheModuleAndTheStoredVersion) {
  const auto failure = [&](const Versions& plan) {
    v1::Error error = ToError(Apply(plan).status());
    auto& metadata = *error.mutable_metadata();
    return absl::StrCat(error.reason(), " ", metadata["module"], " ", metadata["version"]);
  };
  ASSERT_OK(Apply({{kCreateA}, {kCreateB}}));
  EXPECT_EQ(failure({{kCreateA}}), "AHEAD_OF_PLAN app 2");
  EXPECT_EQ(failure({{"CREATE TABLE a(x);"}}), "CHANGED_MIGRATION app 1");
  Outside("DELETE FROM __cohesive_schema_migrations_v1 WHERE version = 1");
  EXPECT_EQ(failure({{kCreateA}, {kCreateB}}), "INVALID_HISTORY app 2");
}

TEST_F(MigrationTest, AFailureUndoesEveryVersionAndNamesItsStatement) {
  const v1::Error error =
      ToError(Apply({{kCreateA}, {kCreateB, "INSERT INTO missing VALUES (1)"}}).status());
  EXPECT_THAT(error.message(), HasSubstr("module app, version 2, statement 1: no such table"));
  EXPECT_EQ(error.metadata().at("statement"), "1");
  EXPECT_THAT(Tables(), ElementsAre("item"));
}

TEST_F(MigrationTest, ADeadlineStopsARunAndLeavesNothing) {
  const std::string endless = "INSERT INTO a " + Counting("SELECT x FROM n WHERE x < 0");
  EXPECT_THAT(client()
                  .ApplyMigrations(PlanOf({{kCreateA, endless}}), {absl::Milliseconds(100)})
                  .status()
                  .message(),
              testing::HasSubstr("deadline"));
  EXPECT_OK(Apply({{kCreateA}}));
}

TEST_F(MigrationTest, ADryRunLeavesNothingAndFailsWhereTheRealRunWould) {
  EXPECT_EQ(DryRun({{kCreateA}, {kCreateB}}).value().applied_size(), 2);
  const Versions deferred = {{"CREATE TABLE a(x REFERENCES item DEFERRABLE INITIALLY DEFERRED)",
                              "INSERT INTO a VALUES (7)"}};
  EXPECT_THAT(DryRun(deferred), Fails(Code::kFailedPrecondition, "CONSTRAINT_VIOLATION"));
  EXPECT_THAT(Apply(deferred), Fails(Code::kFailedPrecondition, "CONSTRAINT_VIOLATION"));
  EXPECT_THAT(Tables(), ElementsAre("item"));
}

TEST_F(MigrationTest, ConcurrentAppliersRunEachVersionOnce) {
  std::atomic<int> applied = 0;
  std::vector<std::jthread> appliers(6);
  for (std::jthread& applier : appliers) {
    applier = std::jthread([&] {
      const auto response =
          Client({.address = daemon.address()})
              .ApplyMigrations(PlanOf({{kCreateA}, {"INSERT INTO a VALUES (1)"}}));
      ASSERT_OK(response);
      applied += response->applied_size();
    });
  }
  appliers.clear();
  EXPECT_EQ(applied, 2);
  EXPECT_THAT(Rows("SELECT count(*) FROM a"), ElementsAre("1"));
}

TEST_F(MigrationTest, UserVersionBelongsToTheApplication) {
  Outside("PRAGMA user_version = 41");
  ASSERT_OK(Apply({{kCreateA}}));
  EXPECT_THAT(Outside("PRAGMA user_version"), ElementsAre("41"));
}

TEST_F(MigrationTest, ReservedTablesCannotBeChanged) {
  for (const char* sql :
       {"DELETE FROM __cohesive_schema_migrations_v1", "DROP TABLE __cohesive_schema_migrations_v1",
        "CREATE TABLE __inkwell_x(x)", "ALTER TABLE item RENAME TO __inkwell_item"}) {
    EXPECT_THAT(Apply({{sql}}), Fails(Code::kPermissionDenied, "FORBIDDEN_SQL")) << sql;
  }
}

TEST_F(MigrationTest, TemplatesAndCachedStatementsSeeTheNewSchemaEverywhere) {
  for (const auto& [name, sql] :
       {std::pair{"all", "SELECT * FROM item"}, {"bodies", "SELECT body FROM item"}}) {
    v1::Template definition;
    definition.set_name(name);
    definition.set_sql(sql);
    ASSERT_OK(client().RegisterTemplate(definition));
  }
  Must("INSERT INTO item VALUES (1, 'a', 'b')");
  const auto expect_everywhere = [&](const std::string& row) {
    for (const v1::Statement& read : {FromTemplate("all"), Sql("SELECT * FROM item")}) {
      EXPECT_THAT(ToLines(MustExecute(read)), ElementsAre(row));
      std::vector<Transaction> transactions;  // Open together, so each has its own connection.
      transactions.push_back(client().BeginWrite());
      for (int i = 0; i < 4; ++i) transactions.push_back(client().BeginRead());
      for (Transaction& transaction : transactions) {
        EXPECT_THAT(ToLines(transaction.Execute(read).value()), ElementsAre(row));
      }
    }
  };
  const Versions plan = {{"ALTER TABLE item DROP COLUMN body"}};
  EXPECT_EQ(DryRun(plan).value().broken_templates_size(), 1);
  expect_everywhere("1|a|b");
  const v1::ApplyMigrationsResponse response = Apply(plan).value();
  ASSERT_EQ(response.broken_templates_size(), 1);
  EXPECT_EQ(response.broken_templates(0).name(), "bodies");
  expect_everywhere("1|a");
}

}  // namespace
}  // namespace inkwell::test

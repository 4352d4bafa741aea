// SQL that changes an entity's row must change its token.
#include "tests/entities/entity_fixture.h"

namespace inkwell::test {
namespace {

auto NeedsAToken() { return FailsSaying(Code::kPermissionDenied, "__cohesive_token = uuid()"); }

TEST_P(EntityTest, SqlCannotChangeARowAndKeepItsToken) {
  const std::string token = MustPut(RunOf("a"));
  Must("CREATE TRIGGER g AFTER INSERT ON item BEGIN UPDATE runs SET Notional = '2'; END");
  for (const char* sql :
       {"UPDATE runs SET Notional = '2'", "UPDATE RUNS SET __cohesive_version = 9 RETURNING Id",
        "INSERT INTO runs SELECT * FROM runs WHERE 1 ON CONFLICT DO UPDATE SET Notional = '2'",
        "INSERT INTO item DEFAULT VALUES"}) {
    EXPECT_THAT(Try(sql), NeedsAToken()) << sql;
    Transaction transaction = client().BeginWrite();
    EXPECT_THAT(transaction.TryExecute(Sql(sql)), NeedsAToken()) << sql;
    EXPECT_OK(transaction.Commit());
    v1::Template definition;
    definition.set_name("update");
    definition.set_sql(sql);
    EXPECT_THAT(client().RegisterTemplate(definition), NeedsAToken()) << sql;
  }
  EXPECT_THAT(Runs(), ElementsAre("t|a|1"));
  Must("UPDATE runs SET Notional = '2', __cohesive_token = uuid()");
  EXPECT_THAT(Write(IfToken(RunOf("a", 3), token)), Conflicts());
  EXPECT_OK(Write(Put(Get("a").value().value())));
}

TEST_P(EntityTest, TheRuleForTokensFollowsTheSchema) {
  const std::string token = MustPut(RunOf("a"));
  constexpr char kUpdate[] = "UPDATE copy SET Notional = '2'";
  Must("CREATE TABLE copy AS SELECT * FROM runs");
  Must(kUpdate);
  Must("DROP TABLE copy");
  Must("ALTER TABLE runs RENAME TO copy");
  EXPECT_THAT(Try(kUpdate), NeedsAToken());
  EXPECT_THAT(Try(kUpdate), NeedsAToken());
  Must(
      "CREATE TRIGGER g AFTER UPDATE ON copy WHEN new.__cohesive_token = old.__cohesive_token "
      "BEGIN UPDATE copy SET __cohesive_token = hex(randomblob(16)) WHERE rowid = new.rowid; END");
  Must(kUpdate);
  Must("ALTER TABLE copy RENAME TO runs");
  EXPECT_THAT(Write(IfToken(RunOf("a", 3), token)), Conflicts());
}

TEST_P(EntityTest, AMigrationMayKeepTheTokens) {
  MustPut(RunOf("a"));
  v1::ApplyMigrationsRequest request;
  request.set_module("convert");
  request.add_migrations()->set_version(1);
  request.mutable_migrations(0)->add_statements("UPDATE runs SET Notional = '2'");
  EXPECT_OK(client().ApplyMigrations(request));
  EXPECT_THAT(Runs(), ElementsAre("t|a|2"));
}

}  // namespace
}  // namespace inkwell::test

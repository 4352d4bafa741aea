// DROP TABLE and foreign keys in Execute and Transact.
#include "tests/support/fixture.h"
#include "tests/support/outsider.h"
#include "tests/support/raw_calls.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;

class DropTableTest : public DaemonTest {
 protected:
  using Statements = std::vector<v1::Statement>;

  void SetUp() override {
    DaemonTest::SetUp();
    Outside(R"(
        CREATE TABLE p(id INTEGER PRIMARY KEY); INSERT INTO p VALUES (1), (2);
        CREATE TABLE c(p REFERENCES p ON DELETE CASCADE); INSERT INTO c VALUES (1), (2);
        CREATE TABLE late(item REFERENCES item DEFERRABLE INITIALLY DEFERRED))");
  }

  void Outside(const std::string& sql) {
    Outsider(daemon.database()).Rows("PRAGMA foreign_keys = OFF; " + sql);
  }

  static Statements Each(const Lines& sql) {
    Statements statements;
    for (const std::string& each : sql) statements.push_back(Sql(each));
    return statements;
  }
  static v1::ExecuteRequest All(const Lines& sql) {
    v1::ExecuteRequest request;
    for (const std::string& each : sql) *request.add_statements() = Sql(each);
    return request;
  }
  static Lines Rebuild(const std::string& rows = "SELECT id FROM p", const Lines& then = {}) {
    Lines sql = {"CREATE TABLE p2(id INTEGER PRIMARY KEY, extra)", "INSERT INTO p2(id) " + rows,
                 "; drop table main.\"P\"", "ALTER TABLE p2 RENAME TO p"};
    sql.append_range(then);
    return sql;
  }
  static auto BreaksKeys() { return Fails(Code::kFailedPrecondition, "BROKEN_FOREIGN_KEYS"); }

  Lines Children() { return Rows("SELECT p FROM c ORDER BY 1"); }
  void ExpectKeysEnforced() {
    EXPECT_THAT(Try("INSERT INTO c VALUES (404)"), Fails(Code::kFailedPrecondition));
    EXPECT_THAT(Try("INSERT INTO late VALUES (404)"), Fails(Code::kFailedPrecondition));
  }
};

TEST_F(DropTableTest, ARebuildKeepsTheChildrenWhateverTheirAction) {
  for (const std::string action : {"CASCADE", "SET NULL", "SET DEFAULT", "RESTRICT", "NO ACTION"}) {
    SCOPED_TRACE(action);
    Outside("DROP TABLE c; CREATE TABLE c(p REFERENCES p ON DELETE " + action +
            "); INSERT INTO c VALUES (1), (2)");
    EXPECT_OK(client().Execute(All(Rebuild())));
    EXPECT_THAT(Children(), ElementsAre("1", "2"));
    Transaction transaction = client().BeginWrite();
    for (const std::string& sql : Rebuild()) EXPECT_OK(transaction.Execute(Sql(sql)));
    EXPECT_OK(transaction.Commit());
    EXPECT_THAT(Children(), ElementsAre("1", "2"));
    ExpectKeysEnforced();
  }
}

TEST_F(DropTableTest, ADeleteAfterARebuildStillCascades) {
  ASSERT_OK(client().Execute(All(Rebuild("SELECT id FROM p", {"DELETE FROM p WHERE id = 1"}))));
  EXPECT_THAT(Children(), ElementsAre("2"));
}

TEST_F(DropTableTest, WhatWouldStrandAChildIsRefusedAtTheCommit) {
  for (const Lines& sql :
       std::vector<Lines>{Rebuild("VALUES (1)"),
                          {"DROP TABLE p"},
                          {"DELETE FROM c", "ALTER TABLE p RENAME TO old",
                           "CREATE TABLE p(id PRIMARY KEY)", "DROP TABLE old"},
                          {"DROP TABLE p", "CREATE TABLE p AS SELECT 1 AS id UNION SELECT 2"},
                          {"INSERT INTO late VALUES (404)", "DROP TABLE p",
                           "CREATE TABLE p(id PRIMARY KEY)", "INSERT INTO p VALUES (1), (2)"}}) {
    SCOPED_TRACE(testing::PrintToString(sql));
    EXPECT_THAT(client().Execute(All(sql)), BreaksKeys());
    Transaction transaction = client().BeginWrite();
    EXPECT_OK(transaction.Execute(Each(sql)));
    EXPECT_THAT(transaction.Commit(), BreaksKeys());
    EXPECT_THAT(Children(), ElementsAre("1", "2"));
  }
  ExpectKeysEnforced();
}

TEST_F(DropTableTest, AParentMayGoWithItsChildrenOrWhenNoRowRefersToIt) {
  EXPECT_OK(client().Execute(All({"DROP TABLE p", "DROP TABLE c"})));
  EXPECT_OK(Try("DROP TABLE item"));
}

TEST_F(DropTableTest, OldOrphansBlockNoRebuildAndExcuseNoNewOnes) {
  Outside("INSERT INTO c VALUES (9); INSERT INTO late VALUES (9)");
  EXPECT_OK(client().Execute(All(Rebuild())));
  EXPECT_THAT(client().Execute(All(Rebuild("VALUES (1)"))), BreaksKeys());
  EXPECT_THAT(client().Execute(All(Rebuild("SELECT id FROM p", {"INSERT INTO late VALUES (9)"}))),
              BreaksKeys());
  EXPECT_THAT(Children(), ElementsAre("1", "2", "9"));
}

TEST_F(DropTableTest, AMalformedKeyOfTheChildHidesNoNewOrphan) {
  Outside("ALTER TABLE c ADD COLUMN odd REFERENCES item(missing)");
  EXPECT_THAT(client().Execute(All(Rebuild("VALUES (1)"))), BreaksKeys());
  EXPECT_OK(client().Execute(All(Rebuild())));
  EXPECT_THAT(Children(), ElementsAre("1", "2"));
}

TEST_F(DropTableTest, ADropThatWasUndoneIsForgotten) {
  Outside("INSERT INTO c VALUES (9)");
  const Lines undone = {"DELETE FROM c WHERE p = 9", "DROP TABLE p"};
  Transaction transaction = client().BeginWrite();
  ASSERT_OK(transaction.Savepoint("s"));
  ASSERT_OK(transaction.Execute(Each(undone)));
  ASSERT_OK(transaction.RollbackTo("s"));

  v1::TransactRequest failing;
  failing.set_recoverable(true);
  *failing.mutable_statements() = All({undone[0], undone[1], "SELECT * FROM missing"}).statements();
  EXPECT_TRUE(transaction.Send(failing).value().has_error());

  ASSERT_OK(transaction.Commit(Each(Rebuild())));
  EXPECT_THAT(Children(), ElementsAre("1", "2", "9"));
}

TEST_F(DropTableTest, ADropBeforeASavepointIsRemembered) {
  Transaction transaction = client().BeginWrite();
  ASSERT_OK(transaction.Execute(Each(Rebuild("VALUES (1)"))));
  ASSERT_OK(transaction.Savepoint("s"));
  ASSERT_OK(transaction.Execute(Sql("INSERT INTO p(id) VALUES (2)")));
  ASSERT_OK(transaction.RollbackTo("s"));
  EXPECT_FALSE(transaction.TryExecute(Sql("DROP TABLE missing")).ok());
  EXPECT_THAT(transaction.Commit(), BreaksKeys());
}

TEST_F(DropTableTest, NeighboursInAGroupKeepTheirOwnOutcomes) {
  Outside(
      "CREATE TABLE d(p REFERENCES p DEFERRABLE INITIALLY DEFERRED); INSERT INTO d VALUES (1), "
      "(1), (1)");
  // Refilling the parent while a deferred key is broken takes SQLite's count below zero.
  const Lines refill = {"INSERT INTO late VALUES (7)", "DROP TABLE p",
                        "CREATE TABLE p(id INTEGER PRIMARY KEY)", "INSERT INTO p VALUES (1), (2)",
                        "DELETE FROM late"};
  const auto refused = Fails(Code::kFailedPrecondition, "CONSTRAINT_VIOLATION");
  EXPECT_THAT(RunAsOneGroup(daemon, {ExecuteCall(InsertTag("a")), ExecuteCall(All(refill)),
                                     ExecuteCall(Sql("INSERT INTO late VALUES (404)")),
                                     ExecuteCall(All(Rebuild("VALUES (1)"))),
                                     ExecuteCall(Sql("INSERT INTO c VALUES (404)")),
                                     ExecuteCall(All(Rebuild())),
                                     ExecuteCall(Sql("DELETE FROM p WHERE id = 2"))}),
              ElementsAre(IsOk(), IsOk(), refused, BreaksKeys(), refused, IsOk(), IsOk()));
  EXPECT_THAT(Children(), ElementsAre("1"));
  EXPECT_THAT(Rows("PRAGMA foreign_key_check"), testing::IsEmpty());
}

}  // namespace
}  // namespace inkwell::test

// A session's PRAGMAs about foreign keys.
#include "tests/sessions/session_fixture.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class ForeignKeysTest : public SessionTest {
 protected:
  void SetUp() override {
    SessionTest::SetUp();
    ASSERT_THAT(Say(R"(CREATE TABLE parent(id INTEGER PRIMARY KEY);
        CREATE TABLE child(parent REFERENCES parent ON DELETE CASCADE);
        CREATE TABLE guard(parent REFERENCES parent ON DELETE RESTRICT);
        INSERT INTO parent VALUES (1), (2); INSERT INTO child VALUES (1);
        INSERT INTO guard VALUES (2))"),
                IsEmpty());
  }

  Lines Children() { return Rows("SELECT * FROM child ORDER BY 1"); }

  void ExpectEnforcedForOthers() {
    Transaction other = client().BeginWrite();
    EXPECT_THAT(other.TryExecute(Sql("INSERT INTO child VALUES (99)")),
                Fails(Code::kFailedPrecondition));
    EXPECT_THAT(other.TryExecute(Sql("DELETE FROM parent WHERE id = ?", 2)),
                Fails(Code::kFailedPrecondition));
    ASSERT_OK(other.Execute(Sql("DELETE FROM parent WHERE id = ?", 1)));
    EXPECT_THAT(ToLines(other.Execute(Sql("SELECT * FROM child WHERE parent = 1")).value()),
                IsEmpty());
    other.Rollback();
  }
};

TEST_F(ForeignKeysTest, ACommitThatFindsABrokenKeyLeavesTheTransactionOpen) {
  Say("PRAGMA defer_foreign_keys = ON; BEGIN; INSERT INTO child VALUES (3)");
  EXPECT_THAT(Say("PRAGMA defer_foreign_keys = OFF; COMMIT"), ElementsAre("CONSTRAINT_VIOLATION"));
  EXPECT_THAT(Say("INSERT INTO parent VALUES (3); COMMIT"), IsEmpty());
  EXPECT_THAT(Children(), ElementsAre("1", "3"));
}

TEST_F(ForeignKeysTest, DeferralReachesNoOtherCaller) {
  Say("BEGIN; PRAGMA defer_foreign_keys = ON");
  EXPECT_THAT(Say("DELETE FROM parent WHERE id = ?", 2), IsEmpty());
  EXPECT_THAT(Say("INSERT INTO parent VALUES (2); PRAGMA defer_foreign_keys; COMMIT"),
              ElementsAre("1"));
  ExpectEnforcedForOthers();
}

TEST_F(ForeignKeysTest, ADropHidesNoOrphanThatDeferralLetIn) {
  Say("PRAGMA defer_foreign_keys = ON; CREATE TABLE p(id PRIMARY KEY); CREATE TABLE c(x REFERENCES "
      "p)");
  EXPECT_THAT(Say("BEGIN; INSERT INTO child VALUES (3); DROP TABLE p"),
              ElementsAre("CONSTRAINT_VIOLATION"));
  EXPECT_THAT(Say("ROLLBACK; BEGIN; DROP TABLE p; INSERT INTO child VALUES (3); COMMIT"),
              ElementsAre("BROKEN_FOREIGN_KEYS"));
  Say("ROLLBACK; PRAGMA defer_foreign_keys = OFF; BEGIN; DROP TABLE p");
  EXPECT_THAT(Say("PRAGMA defer_foreign_keys = ON; INSERT INTO child VALUES (3); COMMIT"),
              ElementsAre("BROKEN_FOREIGN_KEYS"));
  Say("ROLLBACK");
  EXPECT_THAT(Children(), ElementsAre("1"));
}

TEST_F(ForeignKeysTest, WhileOffNoCascadeFiresAndNoCommitLeavesAnOrphan) {
  EXPECT_THAT(Say("PRAGMA foreign_keys = OFF; PRAGMA foreign_keys"), ElementsAre("0"));
  EXPECT_THAT(Rows("PRAGMA foreign_keys"), ElementsAre("1"));
  EXPECT_THAT(Say("REPLACE INTO parent VALUES (1)"), IsEmpty());
  EXPECT_THAT(Say("DELETE FROM parent WHERE id = ?", 1), ElementsAre("BROKEN_FOREIGN_KEYS"));
  EXPECT_THAT(Say("INSERT INTO child VALUES (3)"), ElementsAre("CONSTRAINT_VIOLATION"));
  ExpectEnforcedForOthers();
  Say("BEGIN");
  Say("DELETE FROM parent WHERE id = ?", 1);
  EXPECT_THAT(Say("COMMIT"), ElementsAre("BROKEN_FOREIGN_KEYS"));
  EXPECT_THAT(Say("INSERT INTO parent VALUES (1); COMMIT"), IsEmpty());
  EXPECT_THAT(Children(), ElementsAre("1"));
  ExpectEnforcedForOthers();
  EXPECT_THAT(Say("PRAGMA foreign_keys = ON; DELETE FROM parent WHERE id = 1"), IsEmpty());
  EXPECT_THAT(Children(), IsEmpty());
}

TEST_F(ForeignKeysTest, SwitchingThemInsideATransactionDoesNothingAsInSqlite) {
  EXPECT_THAT(Say("BEGIN; PRAGMA foreign_keys = OFF; PRAGMA foreign_keys; COMMIT"),
              ElementsAre("1"));
  EXPECT_THAT(Say("PRAGMA foreign_keys = perhaps"), ElementsAre("INVALID_SQL"));
}

TEST_F(ForeignKeysTest, ADumpLoadsThoughAChildComesBeforeItsParent) {
  const std::string source = daemon.directory().File("source.db");
  const Outcome dump = RunCommand({{"sqlite3", source, R"(
      CREATE TABLE line(id INTEGER PRIMARY KEY AUTOINCREMENT, sale REFERENCES sale, note);
      CREATE TABLE sale(id INTEGER PRIMARY KEY, price REAL);
      CREATE INDEX by_sale ON line(sale);
      CREATE VIEW total AS SELECT sum(price) FROM sale;
      INSERT INTO sale VALUES (1, 0.1); INSERT INTO line VALUES (5, 1, 'two' || char(10) || 'lines');
      ANALYZE)",
                                    ".dump"}});
  ASSERT_EQ(dump.exit_code, 0) << dump.err;
  const Outcome loaded = Inkwell({"shell"}, dump.out);
  EXPECT_EQ(loaded.exit_code, 0) << loaded.err << dump.out;
  EXPECT_THAT(Rows("SELECT * FROM line, total"), ElementsAre("5|1|two\nlines|0.1"));
  EXPECT_THAT(Rows("SELECT * FROM sqlite_sequence"), ElementsAre("line|5"));
  EXPECT_THAT(Say("PRAGMA writable_schema=ON; DELETE FROM sqlite_schema"),
              ElementsAre("INVALID_SQL"));
}

}  // namespace
}  // namespace inkwell::test

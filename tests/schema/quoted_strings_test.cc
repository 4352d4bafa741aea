// "text" is a string in a file's stored schema, and never in new SQL.
#include "tests/support/fixture.h"
#include "tests/support/outsider.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;

class QuotedStringsTest : public DaemonTest {
 protected:
  void SetUp() override {
    DaemonTest::SetUp();
    Outsider(daemon.database()).Rows(R"(
        CREATE TABLE job(state CHECK (state IN ("new", "done")), note, spare);
        CREATE INDEX open_jobs ON job(note) WHERE state <> "done";
        CREATE VIEW labelled AS SELECT "label" AS label, state FROM job;
        CREATE TRIGGER log AFTER INSERT ON job BEGIN INSERT INTO item(body) VALUES ("added"); END)");
  }

  static auto IsMistyped() { return FailsSaying(Code::kInvalidArgument, "no such column: tpyo"); }
};

TEST_F(QuotedStringsTest, TheStoredSchemaWorksAsUnderStockSqlite) {
  Must(R"(INSERT INTO "job"("state") VALUES ('new'))");
  Must("INSERT INTO job(state) VALUES (?)", std::vector(300, BatchRow("done")));
  EXPECT_THAT(Try("INSERT INTO job(state) VALUES ('odd')"), Fails(Code::kFailedPrecondition));
  EXPECT_THAT(Rows("SELECT DISTINCT body FROM item"), ElementsAre("added"));
  EXPECT_OK(client().Vacuum());
  Must(R"(CREATE VIEW IF NOT EXISTS labelled AS SELECT "label")");
  Must(R"(CREATE VIEW outer_view AS SELECT "label", "state" FROM labelled)");
  Must(
      R"(CREATE TRIGGER more AFTER DELETE ON item BEGIN INSERT INTO job("state") VALUES ('new'); END)");
  Must(R"(ALTER TABLE "job" RENAME TO "task")");
  Must(R"(ALTER TABLE task RENAME COLUMN "note" TO remark)");
  Must("ALTER TABLE task DROP COLUMN spare");
  EXPECT_THAT(Rows(R"(SELECT "label" FROM outer_view WHERE "state" = 'new')"),
              ElementsAre("label"));
}

TEST_F(QuotedStringsTest, AMistypedColumnInNewSqlIsAnError) {
  for (const char* sql : {
           R"(SELECT "tpyo" FROM labelled)",
           R"(INSERT INTO job(state, note) VALUES ('new', "tpyo"))",
           R"(DELETE FROM job WHERE "tpyo" <> '')",
           R"(CREATE TABLE t(a CHECK ("tpyo" > 0)))",
           R"(CREATE TABLE t AS SELECT "tpyo" FROM labelled)",
           R"(CREATE INDEX i ON job("tpyo"))",
           R"(ALTER TABLE job ADD CONSTRAINT k CHECK ("tpyo" > 0))",
           R"(CREATE VIEW v AS SELECT "tpyo" FROM labelled)",
           R"(CREATE TRIGGER g AFTER INSERT ON job BEGIN SELECT "tpyo"; END)",
           R"(CREATE TRIGGER g BEFORE UPDATE OF note ON job WHEN "tpyo" BEGIN SELECT 1; END)",
           R"(CREATE TRIGGER g INSTEAD OF DELETE ON labelled BEGIN SELECT "tpyo"; END)",
       }) {
    EXPECT_THAT(Try(sql), IsMistyped()) << sql;
  }
}

TEST_F(QuotedStringsTest, ACachedStatementWhoseColumnHasGoneFailsEachTime) {
  Must("ALTER TABLE job ADD COLUMN tpyo");
  Must("INSERT INTO job(state) VALUES ('new')");
  const Lines cached = {R"(SELECT "tpyo" FROM job)", R"(UPDATE job SET note = "tpyo")"};
  const auto on_writer = [&](const std::string& sql) {
    return client().BeginWrite().Commit({Sql(sql)});
  };
  for (const std::string& sql : cached) Must(sql);
  Must("ALTER TABLE job DROP COLUMN tpyo");
  for (const std::string& sql : cached) {
    for (int i = 0; i < 2; ++i) {
      EXPECT_THAT(Try(sql), IsMistyped()) << sql;
      EXPECT_THAT(on_writer(sql), IsMistyped()) << sql;
    }
  }
  EXPECT_THAT(Rows("SELECT note FROM job"), ElementsAre("NULL"));
}

}  // namespace
}  // namespace inkwell::test

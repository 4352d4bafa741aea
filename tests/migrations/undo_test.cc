// Files from tools that keep a migration's undo statements beside it.
#include "storage/migrations/history.h"
#include "tests/migrations/migration_fixture.h"

namespace inkwell::test {
namespace {

class UndoTest : public MigrateCommandTest {
 protected:
  // Applies it as the only version, to a database whose table t has the row 0. Gives t's rows.
  Lines RowsAfter(const Files& files, const std::string& refusal = "") {
    Outside(
        "DROP TABLE IF EXISTS __cohesive_schema_migrations_v1; DROP TABLE IF EXISTS t;"
        "CREATE TABLE t(x); INSERT INTO t VALUES (0)");
    const Outcome outcome = Migrate("apply", files);
    EXPECT_EQ(outcome.exit_code, refusal.empty() ? 0 : 1) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr(refusal));
    return Rows("SELECT x FROM t");
  }

  const std::string up = "INSERT INTO t VALUES (1);\n";
  const std::string down = "DROP TABLE t;\n";
};

TEST_F(UndoTest, TheUndoPartNeverRunsInAnyToolsSpelling) {
  for (const auto& [before_up, before_down] : std::vector<std::pair<std::string, std::string>>{
           {"-- +goose Up\n", "-- +goose Down\n"},
           {"--+goose up\n-- +goose StatementBegin\n",
            "-- +goose StatementEnd\n\n--  +GOOSE\u00a0DOWN \r\n-- +goose StatementBegin\n"},
           {"-- migrate:up\n", "-- migrate:down transaction:false\n"},
           {"-- +migrate Up\n", "-- +migrate Down notransaction\n"},
           {"-- +micrate Up\n", "-- +micrate Down\n"},
           {"", "---- create above / drop below ----\n"},
           {"-- // Add a row\n", "-- //@UNDO\n-- SQL to undo the change goes here.\n"},
           {"", "--//@UNDO\n"},
           {"-- !Ups\n", "-- !Downs\n"},
           {"-----\n-- Up\n-----\n", "-----\n-- Down\n-----\n"},
           {"-- Up Migration\n", "-- Down Migration\n"},
           {"/* UP: adds a row */\n", "/* DOWN: takes it away */\n"}}) {
    SCOPED_TRACE(before_down);
    EXPECT_THAT(RowsAfter({{"1_a.sql",
                            absl::StrCat(before_up, up, before_down, "DELETE FROM t;\n", down)}}),
                ElementsAre("0", "1"));
  }
}

TEST_F(UndoTest, TheUndoPartMayComeFirstOrAloneAndHoldAnySql) {
  for (const std::string& text :
       {"-- Down Migration\n" + down + "-- Up Migration\n" + up,
        "-- migrate:down\n" + down + "-- up\n" + down + "-- migrate:up\n" + up,
        "-- Up\n" + up + "-- Down\nPRAGMA foreign_keys = OFF; BEGIN; DROP TABEL t; COMMIT;"}) {
    EXPECT_THAT(RowsAfter({{"1_a.sql", text}}), ElementsAre("0", "1")) << text;
    EXPECT_EQ(Migrate("plan", {{"1_a.sql", text}}).exit_code, 0) << text;
  }
  EXPECT_THAT(RowsAfter({{"1_a.sql", "-- +goose Up\n-- +goose Down\n" + down}}), ElementsAre("0"));
}

TEST_F(UndoTest, RemarksAndTextThatOnlyLookLikeMarkersSkipNothing) {
  for (const std::string& text :
       {up + "-- Down the road this table will go.\n" + up,
        up + "-- Migrate down to one row for each day.\n" + up,
        "-- Down migration: there is none.\n-- Rollback:\n" + up + up,
        "--liquibase formatted sql\n--changeset a:1\n" + up + "--rollback DROP TABLE t;\n" +
            "/* liquibase rollback\nDROP TABLE t;\n*/\n--changeset a:2\n" + up,
        up + "-- Rollback:\n-- DROP TABLE t;\n" + up,
        "-- Up\nINSERT INTO t VALUES\n-- down\n(1);\n" + up,
        "INSERT INTO t SELECT 1 WHERE '\n-- +goose Down\n' <> '';\n" + up}) {
    EXPECT_THAT(RowsAfter({{"1_a.sql", text}}), ElementsAre("0", "1", "1")) << text;
  }
}

TEST_F(UndoTest, ACommentThatCouldMeanEitherIsRefused) {
  for (const std::string& text :
       {up + "-- Down\n" + down, up + "-- ROLLBACK\n" + down, up + "-- == Undo script ==\n" + down,
        "-- Up\n" + up + "-- Down we go\n" + down, "-- +goose Up\n" + up + "-- Down\n" + down,
        "INSERT INTO t VALUES (1); -- up\nINSERT INTO t VALUES (2); -- down\n" + up,
        "-- Up: adds a row\n-- Down: takes it away\n" + up}) {
    EXPECT_THAT(RowsAfter({{"1_a.sql", text}}, "may start an undo part"), ElementsAre("0")) << text;
  }
  ExpectRefusal("plan", {{"1_a.sql", up + "-- Down\n" + down}}, "1_a.sql:3: the comment");
  for (const std::string& text : {"-- Down\nDROP TABLE t\n-- Up\n" + up + "-- Up\n" + up,
                                  "-- migrate:down\nDROP TABLE t\n-- migrate:up\n" + up,
                                  "DROP TABLE t\n-- +goose Down\n" + down}) {
    EXPECT_THAT(RowsAfter({{"1_a.sql", text}}, "a semicolon is missing"), ElementsAre("0")) << text;
  }
  EXPECT_THAT(RowsAfter({{"1_a.sql", "# --- !Ups\n" + up + "# --- !Downs\n" + down}}, "not #"),
              ElementsAre("0"));
}

TEST_F(UndoTest, AnUndoFileNeverRuns) {
  for (const auto& [migration, undo] : std::vector<std::pair<std::string, std::string>>{
           {"01_a.up.sql", "01_a.down.sql"},
           {"01.do.a.sql", "01.undo.a.sql"},
           {"01_a.sql", "01_a.ROLLBACK.sql"},
           {"01-a-up.sql", "01-a-down.sql"},
           {"01_shut_down.up.sql", "01_shut_down.down.sql"}}) {
    EXPECT_THAT(RowsAfter({{migration, up}, {undo, down}}), ElementsAre("0", "1")) << undo;
  }
  for (const std::string alone :
       {"2_a.down.sql", "2_a.undo.sql", "2_a.rollback.sql", "U1__a.sql"}) {
    EXPECT_THAT(RowsAfter({{"1_a.sql", up}, {alone, down}}, alone + ": "), ElementsAre("0"));
  }
  EXPECT_THAT(RowsAfter({{"1_mark_hosts_down.sql", up}}), ElementsAre("0", "1"));
}

TEST_F(UndoTest, TheDaemonSkipsItHoweverTheStatementsWereCut) {
  ASSERT_OK(Apply({{"CREATE TABLE a(x)", "-- +goose Down\nDROP TABLE a", "DROP TABLE item"},
                   {"CREATE TABLE b(x); -- migrate:down", "DROP TABLE b"},
                   {"CREATE TABLE c(x)\n-- //@UNDO\n", "DROP TABLE c"}}));
  EXPECT_THAT(Tables(), testing::IsSupersetOf({"a", "b", "c", "item"}));
}

TEST_F(UndoTest, ABaselineAndAPrintedPlanLeaveItOut) {
  Must("CREATE TABLE t(x)");
  const Files files = {
      {"1_a.sql", "CREATE TABLE t(x);\n-- migrate:down\n" + down + "DROP TABLE item;"}};
  EXPECT_THAT(Migrate("baseline", files).out, HasSubstr("recorded"));
  EXPECT_THAT(Migrate("plan", files).out,
              HasSubstr("\nCREATE TABLE t(x);\n-- never runs: -- migrate:down\n"
                        "-- never runs: DROP TABLE t;\n"));
}

TEST_F(UndoTest, AHistoryFromWhenUndoPartsRanStillVerifies) {
  const Versions recorded = {
      {"-- +goose Up\nCREATE TABLE IF NOT EXISTS t(x);", "-- +goose Down\nDROP TABLE t;"},
      {"CREATE TABLE u(x);", "-- Rollback\nDROP TABLE u;"}};
  ASSERT_OK(client().ApplyMigrations(PlanOf({{"CREATE TABLE other(x)"}}, "other")));
  Files files = {{"3_next.sql", "CREATE TABLE t(x);"}};
  for (const auto plan = PlanOf(recorded); const v1::Migration& migration : plan.migrations()) {
    Outside(absl::StrCat("INSERT INTO __cohesive_schema_migrations_v1 VALUES ('app', ",
                         migration.version(), ", '", storage::Fingerprint(migration), "')"));
    files[absl::StrCat(migration.version(), "_old.sql")] =
        migration.statements(0) + "\n" + migration.statements(1) + "\n";
  }
  EXPECT_EQ(Migrate("status", files).exit_code, 0);
  EXPECT_EQ(Migrate("apply", files).exit_code, 0);
  EXPECT_EQ(RecordedVersions(), 3);
}

}  // namespace
}  // namespace inkwell::test

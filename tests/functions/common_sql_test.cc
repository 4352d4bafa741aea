// REGEXP, generate_series() and uuid().
#include <absl/strings/str_format.h>

#include <map>
#include <random>

#include "tests/support/fixture.h"
#include "tests/support/outsider.h"
#include "tests/support/raw_calls.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

using CommonSqlTest = DaemonTest;

TEST_F(CommonSqlTest, RegexpFindsAPartOfTheText) {
  EXPECT_THAT(Rows(R"(SELECT 'abc' REGEXP 'b.', 'abc' REGEXP '^b', 'abc' NOT REGEXP '(?i)B',
                             regexp('^.{4}$', 'żółw'), 120 REGEXP 2, '' REGEXP '', x'' REGEXP 'a',
                             NULL REGEXP 'a', 'a' REGEXP NULL)"),
              ElementsAre("1|0|0|1|1|1|0|NULL|NULL"));
  Must("INSERT INTO item(tag) VALUES ('a+'), ('b+'), ('c+')");
  EXPECT_THAT(Rows("SELECT tag FROM item WHERE 'ca' REGEXP tag"), ElementsAre("a+", "c+"));
  for (const std::string letter : {"a", "b"}) {
    EXPECT_THAT(Rows("SELECT tag FROM item WHERE tag REGEXP ?1", letter),
                ElementsAre(letter + "+"));
  }
}

TEST_F(CommonSqlTest, RegexpIsBoundedInTimeAndMemory) {
  constexpr char kMatch[] = "SELECT ?1 REGEXP ?2";
  const std::string text(1 << 20, 'a');
  EXPECT_THAT(Rows(kMatch, text, "(a+)+b"), ElementsAre("0"));  // Backtracking would never end.
  for (const auto& [pattern, cause] :
       std::map<std::string, std::string>{{"(a", "missing )"},
                                          {R"((a)\1)", "invalid escape"},
                                          {R"(\pL{1000})", "too large"},
                                          {"[ab]{1000}[ac]{1000}", "too complex"},
                                          {std::string(20'000, 'a'), "at most"}}) {
    EXPECT_THAT(Try(kMatch, text, pattern), FailsSaying(Code::kInvalidArgument, cause));
  }
  Restart({"--max-sql-memory", "64MiB"});
  std::string many = "SELECT 1";
  for (int i = 0; i < 100; ++i) absl::StrAppend(&many, ", 'a' REGEXP 'a", i, "'");
  EXPECT_THAT(Try(many), Fails(Code::kResourceExhausted, "OUT_OF_MEMORY"));
  EXPECT_THAT(Rows("SELECT sum('7' REGEXP value) FROM generate_series(1, 100)"), ElementsAre("1"));
}

TEST_F(CommonSqlTest, ASeriesIsThatOfTheSqliteShell) {
  for (const auto& [from, values] : std::map<std::string, Lines>{
           {"(1, 10, 3)", {"1", "4", "7", "10"}},
           {"(10, 1, -4)", {"10", "6", "2"}},
           {"(10, 1)", {}},
           {"(1, 2, 0)", {"1", "2"}},
           {"(1, NULL)", {}},
           {"('2', 3.5)", {"2", "3"}},
           {"(4294967294)", {"4294967294", "4294967295"}},
           {"(1) ORDER BY value DESC LIMIT 1", {"4294967295"}},
           {"(1) WHERE value BETWEEN 5e9 AND 5000000001", {"5000000000", "5000000001"}},
           {" WHERE value > -2 AND value < 1", {"-1", "0"}},
           {" WHERE start = 1 AND stop = 2", {"1", "2"}},
           {"(9223372036854775806, 9223372036854775807, 5)", {"9223372036854775806"}},
           {"(9223372036854775807, -9223372036854775808, -9223372036854775808)",
            {"9223372036854775807", "-1"}}}) {
    EXPECT_EQ(Rows("SELECT * FROM generate_series" + from), values) << from;
  }
  EXPECT_THAT(Rows("SELECT a.value, b.value FROM generate_series(1, a.value) AS b, "
                   "generate_series(1, 2) AS a ORDER BY 1, 2"),
              ElementsAre("1|1", "2|1", "2|2"));
  EXPECT_THAT(Try("SELECT * FROM generate_series"),
              FailsSaying(Code::kInvalidArgument, "first argument"));
}

TEST_F(CommonSqlTest, BoundsAndOrderSelectFromASeriesAsFromATable) {
  std::mt19937 random(1);
  const auto number = [&](int most) { return std::uniform_int_distribution(-most, most)(random); };
  const auto bound = [&] {
    constexpr const char* kOperators[] = {"<", "<=", "=", ">=", ">"};
    return absl::StrCat("value ", kOperators[2 + number(2)], number(20),
                        number(1) == 0 ? ".5" : "");
  };
  for (int i = 0; i < 300; ++i) {
    const std::string series =
        absl::StrFormat("generate_series(%d, %d, %d)", number(30), number(30), number(4));
    const std::string rest = absl::StrCat(" WHERE ", bound(), number(1) == 0 ? " OR " : " AND ",
                                          bound(), " ORDER BY value", i % 2 == 0 ? "" : " DESC");
    ASSERT_EQ(Rows(absl::StrCat("SELECT value FROM ", series, rest)),
              Rows(absl::StrCat("SELECT * FROM (SELECT +value AS value FROM ", series, ")", rest)))
        << series << rest;
  }
}

TEST_F(CommonSqlTest, AnEndlessSeriesStopsAtTheDeadline) {
  const v1::Statement endless =
      Sql("INSERT INTO item(id) SELECT sum(value & 1) FROM generate_series(1, 1 << 62)");
  RawPipeline pipeline(daemon);
  EXPECT_THAT(pipeline.Await(pipeline.Send(ExecuteCall(endless, /*timeout_ms=*/100))),
              Fails(Code::kDeadlineExceeded, "TIMED_OUT"));
  MustExecute(InsertTag("the writer is free"));
}

TEST_F(CommonSqlTest, EachUuidIsNewAndOfVersion4) {
  Must("INSERT INTO item(tag) SELECT uuid() FROM generate_series(1, 200)");
  EXPECT_THAT(Tags(), testing::AllOf(testing::SizeIs(200),
                                     testing::Each(testing::MatchesRegex(
                                         "[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-"
                                         "[0-9a-f]{12}"))));
}

TEST_F(CommonSqlTest, TheSchemaCannotComeToNeedThem) {
  for (const char* ddl : {
           "CREATE TABLE t(a DEFAULT (uuid()))",
           "CREATE TABLE t(a CHECK (a REGEXP 'x'))",
           "CREATE TABLE t(key CHECK (key NOT regexp \"key\"))",
           "CREATE TABLE t(a, b AS (regexp('x', a)))",
           "CREATE INDEX i ON item(tag) WHERE lower(tag) REGEXP ('x')",
           "ALTER TABLE item ADD COLUMN view CHECK (view REGEXP -1)",
           "CREATE VIEW v AS SELECT * FROM generate_series(1, 2)",
           "CREATE VIEW v AS SELECT * FROM item JOIN main.[Generate_Series](1, id)",
           "CREATE VIEW v AS SELECT * FROM item, generate_series WHERE start = 1",
           "CREATE TRIGGER g AFTER INSERT ON item WHEN new.tag REGEXP 'x' BEGIN SELECT 1; END",
           "CREATE TRIGGER g AFTER INSERT ON item BEGIN SELECT 1 IN generate_series(1, 2); END",
       }) {
    EXPECT_THAT(Try(ddl), FailsSaying(Code::kPermissionDenied, "only for queries")) << ddl;
  }
  EXPECT_FALSE(Try("CREATE VIRTUAL TABLE t USING generate_series").ok());
  EXPECT_THAT(Rows("SELECT name FROM sqlite_schema WHERE sql NOT NULL AND name NOT GLOB 'sqlite*'"),
              ElementsAre("item"));
}

TEST_F(CommonSqlTest, TheirNamesAreFreeForAnythingElse) {
  for (const char* ddl : {
           "CREATE TABLE uuid(uuid uuid(16), regexp TEXT CHECK (NOT regexp IS NULL))",
           "CREATE INDEX regexp ON uuid(regexp DESC) WHERE regexp > ''",
           "ALTER TABLE item ADD COLUMN regexp TEXT",
           "ALTER TABLE item RENAME regexp TO generate_series",
           "CREATE VIEW a AS SELECT regexp r, 1 AS regexp FROM uuid ORDER BY regexp DESC",
           "CREATE VIEW b AS WITH generate_series(v) AS (SELECT 1) SELECT v FROM generate_series",
           "CREATE VIEW c AS SELECT 1 AS generate_series",
           "CREATE TABLE generate_series AS SELECT uuid(), 1 REGEXP 1 FROM generate_series(1, 2)",
           "CREATE VIEW d AS SELECT * FROM generate_series",
       }) {
    EXPECT_OK(Try(ddl)) << ddl;
  }
  Must("INSERT INTO uuid VALUES (1, 'a')");
}

TEST_F(CommonSqlTest, AnotherProgramsUsesWorkUnlessAnIndexCouldBeDamaged) {
  Outsider(daemon.database()).Rows(R"(
      CREATE TABLE checked(id DEFAULT (uuid()), a CHECK (a GLOB '^x'));
      CREATE TABLE indexed_by_it(a); CREATE INDEX i ON indexed_by_it(a) WHERE a GLOB 'x';
      CREATE TABLE other_arguments(a); CREATE INDEX j ON other_arguments(hex(a));
      PRAGMA writable_schema = ON;
      UPDATE sqlite_schema SET sql = replace(replace(sql, 'GLOB', 'REGEXP'), 'hex', 'uuid'))");
  Restart();
  EXPECT_THAT(Rows("INSERT INTO checked(a) VALUES ('xy') RETURNING length(id)"), ElementsAre("36"));
  EXPECT_THAT(Try("INSERT INTO checked(a) VALUES ('yx')"), Fails(Code::kFailedPrecondition));
  EXPECT_THAT(Try("INSERT INTO indexed_by_it VALUES ('x')"),
              FailsSaying(Code::kPermissionDenied, "another program's REGEXP"));
  EXPECT_FALSE(Try("INSERT INTO other_arguments VALUES (1)").ok());
  EXPECT_THAT(Rows("SELECT * FROM other_arguments"), IsEmpty());
  EXPECT_OK(client().Check());
}

}  // namespace
}  // namespace inkwell::test

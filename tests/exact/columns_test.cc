#include "tests/exact/price_fixture.h"
#include "tests/support/outsider.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using ExactColumnsTest = PriceTest;

TEST_F(ExactColumnsTest, TheyCompareByValueAndThroughAnIndex) {
  Must("CREATE INDEX by_close ON exact(close)");
  Must("CREATE INDEX by_time ON exact(as_of)");
  const std::pair<const char*, Lines> cases[] = {
      {"SELECT max(close) FROM exact", {"751.50"}},
      {"SELECT id FROM exact WHERE close > 100", {"2"}},
      {"SELECT id FROM exact WHERE close = '10.5'", {"3"}},
      {"SELECT id FROM exact WHERE close IN (99.99, 1.05e1, 7)", {"3", "1"}},
      {"SELECT id FROM exact ORDER BY close", {"3", "1", "2"}},
      {"SELECT id FROM exact WHERE as_of <= '2027-01-04T15:00:00+02:00'", {"3", "2"}}};
  for (const auto& [sql, rows] : cases) {
    EXPECT_EQ(Values(sql), rows) << sql;
    EXPECT_THAT(Rows(absl::StrCat("EXPLAIN QUERY PLAN ", sql)),
                ElementsAre(HasSubstr("INDEX by_")));
  }
  for (const v1::Value& limit :
       {ToValue(100), ToValue(100.5), ToValue("1e2"), DecimalValue("100")}) {
    EXPECT_EQ(Values("SELECT id FROM exact WHERE close > ?", limit), Lines{"2"});
  }
  EXPECT_THAT(Try("SELECT id FROM exact WHERE close > ?", "ten"), IsRefusedSaying("'ten'"));
  EXPECT_THAT(Try("SELECT id FROM exact WHERE as_of > ?", 2027), IsRefusedSaying("an instant"));
  EXPECT_THAT(Try("SELECT max(close) COLLATE exact_decimal > ? FROM exact", 1000),
              IsRefusedSaying("must be a decimal"));
}

TEST_F(ExactColumnsTest, ChecksAndKeysHoldByValue) {
  Must(
      "CREATE TABLE bar(low TEXT COLLATE exact_decimal PRIMARY KEY, "
      "high TEXT COLLATE exact_decimal CHECK (high >= low)) STRICT, WITHOUT ROWID");
  Must(
      "CREATE TABLE note(low TEXT COLLATE exact_decimal REFERENCES bar ON UPDATE CASCADE "
      "ON DELETE CASCADE)");
  Must("INSERT INTO bar VALUES (?, ?)", DecimalValue("9.5"), DecimalValue("10"));
  EXPECT_THAT(Try("INSERT INTO bar VALUES ('10', '9.5')"), Fails(Code::kFailedPrecondition));
  EXPECT_THAT(Try("INSERT INTO bar VALUES ('9.50', '11')"), Fails(Code::kAlreadyExists));
  Must("INSERT INTO note VALUES (?)", DecimalValue("9.500"));
  Must("UPDATE bar SET low = ?", DecimalValue("8.25"));
  EXPECT_EQ(Values("SELECT * FROM note"), Lines{"8.25"});
  Must("DELETE FROM bar");
  EXPECT_EQ(Values("SELECT * FROM note"), Lines{});
}

TEST_F(ExactColumnsTest, TheyTakeOnlyWellFormedValuesByAnyRoad) {
  Must(
      "CREATE TABLE t(id INT PRIMARY KEY, g AS (id + 1), x TEXT COLLATE exact_decimal) WITHOUT "
      "ROWID");
  Must("CREATE TABLE u(g AS (1), at TEXT COLLATE exact_instant DEFAULT CURRENT_TIMESTAMP, r REAL)");
  Must("CREATE TRIGGER pass AFTER INSERT ON item BEGIN INSERT INTO t VALUES (1, new.tag); END");
  const std::pair<v1::Statement, const char*> cases[] = {
      {Sql("INSERT INTO exact(close) VALUES ('abc')"), "exact.close: 'abc' is not a decimal"},
      {Sql("INSERT INTO exact(close) VALUES ('1'), ('')"), "is not a decimal"},
      {Sql("INSERT INTO exact(close) VALUES (x'31')"), "BLOB"},
      {Sql("INSERT INTO exact(close) VALUES ('1e40')"), "at most"},
      {Sql("INSERT INTO exact(close) VALUES (10.5)"), "takes no REAL"},
      {Sql("INSERT INTO exact(close) VALUES (?)", 10.5), "takes no REAL"},
      {Sql("INSERT INTO exact(close) VALUES (?)", "1,5"), "'1,5' is not a decimal"},
      {Sql("INSERT INTO exact(close) SELECT r FROM u"), "takes no REAL"},
      {Sql("UPDATE exact SET close = volume / 3.0"), "takes no REAL"},
      {Sql("UPDATE exact SET close = close || 'x' RETURNING id"), "is not a decimal"},
      {Sql("UPDATE exact SET close = as_of"), "is not a decimal"},
      {Sql("UPDATE exact SET as_of = '2027-01-04T09:30:00'"), "offset"},
      {Sql("INSERT INTO t SELECT id, as_of FROM plain"), "t.x"},
      {Sql("INSERT INTO u(at) SELECT close FROM plain"), "u.at"},
      {InsertTag("abc"), "t.x"}};
  const Lines before = Values("SELECT * FROM exact");
  for (const auto& [statement, cause] : cases) {
    EXPECT_THAT(client().Execute(statement), IsRefusedSaying(cause)) << statement.sql();
    SqlSession session = client().OpenSession();
    ASSERT_OK(session.Execute(Sql("BEGIN")));
    EXPECT_THAT(session.Execute(statement), IsRefusedSaying(cause));
    ASSERT_OK(session.Execute(Sql("COMMIT")));
  }
  EXPECT_EQ(Values("SELECT * FROM exact"), before);
  EXPECT_EQ(Values("SELECT (SELECT count(*) FROM t) + (SELECT count(*) FROM u)"), Lines{"0"});

  Must("INSERT INTO t SELECT id, close FROM plain");
  Must("INSERT INTO u(r) VALUES (2.5)");
  Must(
      "INSERT INTO t VALUES (4, 7), (5, 2 * 3), (6, (SELECT CAST(r AS TEXT) FROM u)), (7, '1E-8')");
  EXPECT_EQ(Values("SELECT x FROM t WHERE id > 3"), (Lines{"7", "6", "2.5", "0.00000001"}));
}

TEST_F(ExactColumnsTest, ResultsCarryTheirKind) {
  Must("UPDATE exact SET as_of = '2027-01-04T14:30:00.500000000Z'");
  const char sql[] =
      "SELECT close, max(as_of), decimal_sum(close), instant_date(as_of, 'UTC'), "
      "lag(close) OVER (), CAST(close AS TEXT), coalesce(close, 0), volume FROM exact WHERE id = 1";
  const auto kinds = [](const auto& columns) {
    std::vector<int> all;
    for (const v1::Column& column : columns) all.push_back(column.kind());
    return all;
  };
  const auto expected =
      ElementsAre(v1::SCALAR_KIND_DECIMAL, v1::SCALAR_KIND_INSTANT, v1::SCALAR_KIND_DECIMAL,
                  v1::SCALAR_KIND_DATE, v1::SCALAR_KIND_DECIMAL, 0, 0, 0);
  const v1::StatementResult result = Must(sql);
  EXPECT_THAT(kinds(result.columns()), expected);
  EXPECT_THAT(kinds(client().Describe(Sql(sql))->columns()), expected);
  EXPECT_EQ(result.rows(0).values(0).decimal(), "99.99");
  EXPECT_EQ(result.rows(0).values(1).instant(), "2027-01-04T14:30:00.5000000+00:00");
  RowStream rows = client().Query(Sql(sql));
  EXPECT_EQ(ToLine(*rows.Next()), ToLine(result.rows(0)));
  EXPECT_TRUE(
      Must("UPDATE exact SET close = ? RETURNING close", 1).rows(0).values(0).has_decimal());
  EXPECT_TRUE(Must("SELECT as_of FROM exact", ContractFor("as_of", v1::SCALAR_KIND_INSTANT))
                  .rows(0)
                  .values(0)
                  .has_instant());
  EXPECT_TRUE(Must("SELECT decimal_sum(close) FROM plain").rows(0).values(0).has_text());
}

TEST_F(ExactColumnsTest, ADeclarationThatCannotBeExactIsToldWhatToWrite) {
  const std::pair<const char*, const char*> cases[] = {
      {"CREATE TABLE t(x DECIMAL(10, 2)) STRICT", "write TEXT COLLATE exact_decimal"},
      {"CREATE TABLE t(x timestamptz) STRICT", "write TEXT COLLATE exact_instant"},
      {"CREATE TABLE t(x UUID) STRICT", "write TEXT"},
      {"CREATE TABLE t(x NUMERIC COLLATE exact_decimal)", "TEXT COLLATE exact_decimal in place of"},
      {"CREATE TABLE IF NOT EXISTS main.[t](x COLLATE exact_instant)", "declare it TEXT"},
      {"CREATE TABLE t(a, x TEXT COLLATE exact_decimal AS (a))", "STORED"},
      {"CREATE TABLE t(x TEXT COLLATE exact_decimal DEFAULT 0.00)", "in quotes"},
      {"ALTER TABLE exact ADD COLUMN x TEXT COLLATE exact_decimal DEFAULT 'n/a'", "'n/a'"}};
  const Lines before = Rows("SELECT sql FROM sqlite_schema");
  for (const auto& [ddl, advice] : cases) EXPECT_THAT(Try(ddl), IsRefusedSaying(advice)) << ddl;
  EXPECT_EQ(Rows("SELECT sql FROM sqlite_schema"), before);
  EXPECT_THAT(Try("CREATE VIEW v AS SELECT decimal_sum(close) FROM exact"),
              FailsSaying(Code::kPermissionDenied, "write exact_decimal_sum()"));
  EXPECT_THAT(Try("CREATE INDEX i ON exact(instant_date(as_of, 'UTC'))"),
              IsRefusedSaying("non-deterministic"));
}

TEST_F(ExactColumnsTest, WhatAnotherProgramHasSlippedInIsReportedAndNeverAValue) {
  Outsider(daemon.database()).Rows("INSERT INTO exact(close) VALUES ('n/a')");
  EXPECT_THAT(Try("SELECT close FROM exact"), Fails(Code::kDataLoss, "BROKEN_CONTRACT"));
  EXPECT_THAT(Try("SELECT decimal_sum(close) FROM exact"), IsRefusedSaying("'n/a'"));
  const Outcome check = Inkwell({"check"});
  EXPECT_EQ(check.exit_code, 1);
  EXPECT_THAT(check.out, HasSubstr("malformed values in exact.close: 1, such as 'n/a'"));
  Must("DELETE FROM exact WHERE close || '' = 'n/a'");
  EXPECT_EQ(Inkwell({"check"}).exit_code, 0);
}

TEST_F(ExactColumnsTest, OtherSpellingsAreTakenAsWhatTheyEqual) {
  EXPECT_EQ(Values("SELECT ?, ?, ?, ?", DecimalValue("1E-8"), DecimalValue("-1.25e+3"),
                   DecimalValue("1000E-31"), InstantValue("2027-01-04T09:30:00.123456700Z")),
            Lines{"0.00000001|-1250|0.0000000000000000000000000001|"
                  "2027-01-04T09:30:00.1234567+00:00"});
  EXPECT_THAT(Try("SELECT ?", DecimalValue("1E-29")), IsRefusedSaying("28 fraction digits"));
  EXPECT_THAT(Try("SELECT ?", InstantValue("2027-01-04T09:30:00.12345671Z")),
              IsRefusedSaying("only zeros"));
}

TEST_F(ExactColumnsTest, TheFunctionsNameWhatTheyCannotTake) {
  const std::pair<const char*, const char*> cases[] = {
      {"decimal_div(1, 0, 2)", "division by zero"},
      {"decimal_div('1e28', '0.01', 0)", "does not fit"},
      {"decimal_round('1.5', 29)", "cannot take 29"},
      {"decimal_avg('1.5', 0, 'nearest')", "half_even"},
      {"stddev('x')", "cannot take 'x'"},
      {"instant_date('2027-01-04', '../../etc/passwd')", "a time zone has a name"},
      {"instant_date('0001-01-01', 'America/New_York')", "outside the years"},
      {"instant_trunc('2027-01-04', 'decade', 'UTC')", "the units are"}};
  for (const auto& [call, cause] : cases) {
    EXPECT_THAT(Try(absl::StrCat("SELECT ", call)), IsRefusedSaying(cause)) << call;
  }
  EXPECT_EQ(
      Values("SELECT decimal_round('2.5'), decimal_round('-0.125', 2), decimal_div(2, 3, 28), "
             "decimal_avg(close, 3), round(stddev(close), 3), "
             "instant_trunc('2027-03-15T03:00:00Z', 'week', 'America/New_York') FROM exact"),
      Lines{"3|-0.13|0.6666666666666666666666666667|287.330|404.466|"
            "2027-03-08T00:00:00.0000000-05:00"});
}

}  // namespace
}  // namespace inkwell::test

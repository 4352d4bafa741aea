// An exact value gives the right answer, or a refusal that says what to write.
#include "tests/exact/price_fixture.h"

namespace inkwell::test {
namespace {

using WrongNumbersTest = PriceTest;

TEST_F(WrongNumbersTest, WhatWouldBeComputedInexactlyIsRefusedWithTheFunctionToUse) {
  Must("CREATE VIEW doubled AS SELECT close * 2 AS x FROM exact");
  Must("CREATE TABLE loose(r REAL, n NUMERIC)");
  const std::pair<const char*, const char*> cases[] = {
      {"SELECT decimal_sum(decimal_mul(close, volume)) / sum(volume) FROM plain", "decimal_div"},
      {"SELECT t + 1 FROM (SELECT decimal_sum(close) AS t FROM plain)", "decimal_add"},
      {"SELECT sum(close) FROM exact", "decimal_sum"},
      {"SELECT total(close) OVER (ORDER BY id) FROM exact", "decimal_sum"},
      {"SELECT avg(DISTINCT close) FROM exact GROUP BY volume", "decimal_avg"},
      {"SELECT round(close, 2) FROM exact", "decimal_round"},
      {"SELECT printf('%s %*.2f', id, 8, close) FROM exact", "decimal_round"},
      {"SELECT CAST(close AS DECIMAL(10, 1)) FROM exact", "decimal_round"},
      {"SELECT abs(close) FROM exact", "decimal_abs"},
      {"SELECT close * 2 FROM exact", "decimal_mul"},
      {"SELECT -close FROM exact", "decimal_sub"},
      {"SELECT sqrt(close) FROM exact", "CAST(x AS REAL)"},
      {"SELECT * FROM doubled", "decimal_mul"},
      {"SELECT close - lag(close) OVER (ORDER BY id) FROM exact", "decimal_sub"},
      {"SELECT 1 - last_value(close) OVER (PARTITION BY volume) FROM exact", "decimal_sub"},
      {"SELECT 2 * max(close) FROM exact GROUP BY volume", "decimal_mul"},
      {"SELECT 2 * coalesce(NULL, iif(id = 1, 0, close)) FROM exact", "decimal_mul"},
      {"SELECT 2 * (SELECT close FROM exact ORDER BY as_of LIMIT 1)", "decimal_mul"},
      {"SELECT 2 * x FROM (SELECT 1 AS x UNION SELECT close FROM exact ORDER BY 1)", "decimal_mul"},
      {"WITH m AS MATERIALIZED (SELECT * FROM exact) SELECT close / 2 FROM m", "decimal_div"},
      {"WITH RECURSIVE r(x) AS (SELECT close FROM exact UNION ALL SELECT x * 2 FROM r ORDER BY 1 "
       "LIMIT 5) SELECT * FROM r",
       "decimal_mul"},
      {"UPDATE exact SET close = close + 1", "decimal_add"},
      {"DELETE FROM exact RETURNING close + 1", "decimal_add"},
      {"INSERT INTO exact(id, close) VALUES (1, '1') ON CONFLICT DO UPDATE "
       "SET volume = excluded.close * 2",
       "decimal_mul"},
      {"CREATE TABLE copy AS SELECT close * 2 FROM exact", "decimal_mul"},
      {"CREATE INDEX i ON exact(close * volume)", "decimal_mul"},
      {"SELECT as_of - as_of FROM exact", "instant_ticks"},
      {"SELECT * FROM exact WHERE as_of > unixepoch()", "instant_ticks"},
      {"SELECT * FROM exact WHERE as_of > '01/02/2027'", "is not an instant"},
      {"SELECT * FROM exact WHERE close IN ('1', '2', '1,000')", "is not a decimal"},
      {"SELECT * FROM exact WHERE close > 123456789012345678.5", "in quotes"},
      {"SELECT * FROM exact WHERE close = 99999667.5954087", "in quotes"},
      {"SELECT * FROM exact WHERE close > volume", "decimal_cmp"},
      {"SELECT 1 FROM exact GROUP BY volume HAVING max(close) > 100", "decimal_cmp"},
      {"SELECT max(close, 0) FROM exact", "decimal_cmp"},
      {"SELECT max(close) FROM exact GROUP BY volume ORDER BY 1", "COLLATE exact_decimal"},
      {"SELECT 1 FROM plain p, exact e WHERE p.as_of < e.as_of", "COLLATE exact_instant"},
      {"INSERT INTO loose(r) SELECT close FROM exact", "loose.r"},
      {"INSERT INTO loose(n) VALUES (decimal_div(1, 3, 20))", "loose.n"}};
  for (const auto& [sql, advice] : cases) EXPECT_THAT(Try(sql), IsRefusedSaying(advice)) << sql;
  EXPECT_THAT(Try("SELECT close * 2 FROM exact"), Fails(Code::kInvalidArgument, "INEXACT_SQL"));
}

TEST_F(WrongNumbersTest, TheResultsOfExactFunctionsCompareByValue) {
  const std::pair<const char*, Lines> cases[] = {
      {"SELECT decimal_sub('1', '5') > 0", {"0"}},
      {"SELECT count(*) FROM plain HAVING decimal_sum(close) > 1000000000", {}},
      {"SELECT decimal_sum(close) AS total FROM plain HAVING total > 1000000000", {}},
      {"SELECT t FROM (SELECT decimal_sum(close) AS t FROM plain) WHERE t < 1000", {"861.99"}},
      {"SELECT id FROM plain ORDER BY decimal_sub(close, 100)", {"3", "1", "2"}},
      {"SELECT max(decimal_mul(close, volume)) FROM plain", {"9999"}},
      {"SELECT max(decimal_mul(close, 1)) FROM plain", {"751.50"}},
      {"SELECT decimal_mul('0.50', 3) IN (1, 1.5, 2), decimal_abs('-2') BETWEEN 1 AND 10", {"1|1"}},
      {"SELECT count(DISTINCT decimal_round('1.5', id)) FROM plain", {"1"}},
      {"SELECT decimal_sum(close) FILTER (WHERE id > 1) OVER w > 760 FROM plain "
       "WINDOW w AS (ORDER BY id)",
       {"NULL", "0", "1"}},
      {"SELECT id FROM plain ORDER BY instant_trunc(as_of, 'hour', iif(id = 1, 'US/Eastern', "
       "'UTC'))",
       {"3", "2", "1"}}};
  for (const auto& [sql, rows] : cases) EXPECT_EQ(Values(sql), rows) << sql;
  EXPECT_EQ(Values("SELECT id FROM plain WHERE decimal_mul(close, volume) > ?", 2000), Lines{"1"});
  EXPECT_EQ(Must("SELECT decimal_sub('1', '5') > 0").columns(0).name(),
            "decimal_sub('1', '5') > 0");
}

TEST_F(WrongNumbersTest, ABoundDecimalComparesByValueAndIsNotComputedWith) {
  const v1::Value ten_and_a_half = DecimalValue("10.5");
  EXPECT_THAT(Try("SELECT (:new - :old) / :old", Named("new", DecimalValue("105.00")),
                  Named("old", DecimalValue("100.00"))),
              IsRefusedSaying("decimal_sub"));
  EXPECT_EQ(Values("SELECT (:new - :old) / :old", Named("new", 300), Named("old", 100)),
            Lines{"2"});
  EXPECT_EQ(Values("SELECT CAST(? AS REAL) * 2", ten_and_a_half), Lines{"21"});
  EXPECT_EQ(Values("SELECT id FROM plain WHERE close = ?", ten_and_a_half), Lines{"3"});
  EXPECT_EQ(Values("SELECT id FROM plain WHERE close = ?", "10.5"), Lines{});
  EXPECT_EQ(Values("SELECT id FROM plain WHERE close > ? AND as_of > ? AND close < @x",
                   DecimalValue("100"), "2027", DecimalValue("1000")),
            Lines{"2"});
  EXPECT_EQ(Values("SELECT ?2 > 9, ? < ?1, $y = ?1", DecimalValue("10"), ten_and_a_half,
                   DecimalValue("9.5"), DecimalValue("1E1")),
            Lines{"1|1|1"});
  EXPECT_EQ(Must("SELECT 1 WHERE 0 UNION SELECT?>9", ten_and_a_half).rows_size(), 1);
  EXPECT_EQ(Must("SELECT ?1 > 9", ten_and_a_half).columns(0).name(), "?1 > 9");
  EXPECT_EQ(Values("SELECT id FROM plain WHERE volume < ?", ten_and_a_half), Lines{"2"});
  EXPECT_THAT(Try("SELECT id FROM plain WHERE volume < ?", DecimalValue("2.00000000000000000001")),
              IsRefusedSaying("decimal_cmp"));
  EXPECT_THAT(Try("SELECT id FROM plain WHERE close IN (?1, '1', '2')", ten_and_a_half),
              IsRefusedSaying("COLLATE exact_decimal"));
  // The first row needs no other form of the statement.
  EXPECT_EQ(Must("UPDATE plain SET volume = 0 WHERE close = ?", BatchRow(nullptr),
                 BatchRow(ten_and_a_half), BatchRow(DecimalValue("751.500")))
                .rows_changed(),
            2);
}

TEST_F(WrongNumbersTest, AColumnThatWouldRoundWhatIsBoundIsNamed) {
  const v1::Value wide = DecimalValue("123456789012345678.0123456789");
  const v1::Value digits = GuidValue("12345678123456781234567812345678");
  for (const char* ending : {"", " WITHOUT ROWID"}) {
    Must("DROP TABLE IF EXISTS t");
    Must(absl::StrCat("CREATE TABLE t(price DECIMAL(28,10), id UUID, n INT PRIMARY KEY)", ending));
    const auto rounds = IsRefusedSaying("t.price would round the decimal 1234567890123");
    EXPECT_THAT(Try("INSERT INTO t(n, price) VALUES (1, ?)", wide), rounds);
    EXPECT_THAT(Try("INSERT INTO t(n, price) VALUES (1, ?)", wide),
                IsRefusedSaying("declare it TEXT COLLATE exact_decimal"));
    EXPECT_THAT(Try("INSERT INTO t VALUES (1, 1, 1), (?, 2, 2)", wide), rounds);
    EXPECT_THAT(Try("INSERT INTO t(n, price) SELECT 1, coalesce(?, 0)", wide), rounds);
    EXPECT_THAT(Try("UPDATE t SET price = ?", wide), rounds);
    EXPECT_THAT(Try("INSERT INTO t(n, id) VALUES (1, ?)", digits),
                IsRefusedSaying("t.id would store this GUID as a number; declare it TEXT"));
    v1::Statement bulk = Sql("INSERT INTO t VALUES (?, ?, ?)");
    for (int i = 0; i < 400; ++i)
      AddPart(bulk, BatchRow(i == 300 ? wide : DecimalValue("1"), 0, i));
    EXPECT_THAT(client().Execute(bulk), testing::AllOf(rounds, IsRefusedSaying("batch row 300")));
    Must("INSERT INTO t VALUES (?, ?, ?)", DecimalValue("10.50"),
         GuidValue("1234567812345678123456781234567a"), DecimalValue("9223372036854775807"));
    EXPECT_EQ(Values("SELECT * FROM t"),
              Lines{"10.5|1234567812345678123456781234567a|9223372036854775807"});
  }
}

TEST_F(WrongNumbersTest, ADateOrSqlitesOwnTimeIsInUtc) {
  EXPECT_EQ(Values("SELECT count(*) FROM plain WHERE as_of COLLATE instant >= '2026-01-01'"),
            Lines{"3"});
  EXPECT_EQ(
      Values("SELECT id FROM plain WHERE as_of COLLATE instant >= datetime('2027-01-04 14:30')"),
      Lines{"1"});
  EXPECT_EQ(Values("SELECT id FROM exact WHERE as_of < datetime('2026-01-01', '+5 hours')"),
            Lines{"3"});
}

TEST_F(WrongNumbersTest, ATriggerIsHeldToTheSameRules) {
  Must(
      "CREATE TRIGGER worth AFTER UPDATE OF close ON exact "
      "BEGIN UPDATE plain SET volume = new.close * 2; END");
  EXPECT_THAT(Try("UPDATE exact SET close = '1'"), IsRefusedSaying("in the trigger worth"));
  Must("DROP TRIGGER worth");
  Must(
      "CREATE TRIGGER rose AFTER UPDATE OF close ON exact WHEN new.close > old.close "
      "BEGIN INSERT INTO item(tag) VALUES (new.volume * 2); END");
  Must("UPDATE exact SET close = '100'");
  EXPECT_EQ(Tags(), (Lines{"200", "60"}));
}

TEST_F(WrongNumbersTest, AStatementIsJudgedAgainWhenItsTableChanges) {
  const auto outcomes = [&] {
    return std::vector{StatusOf(Try("SELECT close * 2 FROM plain")),
                       StatusOf(client().BeginRead().Execute(Sql("SELECT close * 2 FROM plain"))),
                       StatusOf(Try("UPDATE plain SET volume = close * 2"))};
  };
  const auto swap =
      Request(Sql("ALTER TABLE plain RENAME TO t"), Sql("ALTER TABLE exact RENAME TO plain"),
              Sql("ALTER TABLE t RENAME TO exact"));
  EXPECT_THAT(outcomes(), testing::Each(IsOk()));
  EXPECT_TRUE(Must("SELECT close FROM plain").rows(0).values(0).has_text());
  ASSERT_OK(client().Execute(swap));
  EXPECT_THAT(outcomes(), testing::Each(IsRefusedSaying("decimal_mul")));
  EXPECT_TRUE(Must("SELECT close FROM plain").rows(0).values(0).has_decimal());

  v1::ExecuteRequest undone = swap;
  *undone.add_statements() = Sql("UPDATE plain SET volume = close * 2", ExpectRows(99));
  EXPECT_THAT(client().Execute(undone), Fails(Code::kFailedPrecondition, "EXPECTATION_FAILED"));
  EXPECT_THAT(outcomes(), testing::Each(IsRefusedSaying("decimal_mul")));
}

}  // namespace
}  // namespace inkwell::test

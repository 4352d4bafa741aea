// Runs seeded queries on exact columns, and on a twin table that has the same values as integers,
// where SQLite alone is right.
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/substitute.h>

#include <random>

#include "tests/exact/price_fixture.h"
#include "tests/support/trial.h"

namespace inkwell::test {
namespace {

// In a query, {t} is the table and {1} to {3} are prices. {add} is the sum of two.
struct Twin {
  std::string table;
  std::array<std::string, 3> prices;
  std::string add;
  std::string sum;
};

// NOLINTBEGIN(bugprone-suspicious-missing-comma): the long ones take two lines.
// Each has the columns id, price and n.
constexpr std::string_view kSources[] = {
    "$0",
    "(SELECT id, price, n * 2 - id AS n FROM $0 WHERE price > {1})",
    "(SELECT id, price, n FROM $0 WHERE price BETWEEN {1} AND {2} OR n % 3 = 1)",
    "(SELECT id, price, n + 1 AS n FROM $0 ORDER BY price DESC, id LIMIT 25)",
    "(SELECT min(id) AS id, price, sum(n) AS n FROM $0 GROUP BY price)",
    "(SELECT DISTINCT id % 40 AS id, price, n FROM $0)",
    "(SELECT id, price, n FROM $0 UNION SELECT id + 100, price, n FROM {t} WHERE price < {3})",
    "(SELECT id, price, n FROM $0 UNION ALL SELECT -id, price, n FROM {t} ORDER BY 2, 1 LIMIT 50)",
    "(SELECT id, price, n FROM $0 EXCEPT SELECT id, price, n FROM {t} WHERE price IN ({1}, {2}, "
    "{3}))",
    "(SELECT id, price, rank() OVER (ORDER BY price) + n AS n FROM $0)",
    "(SELECT id, price, sum(n) OVER (PARTITION BY price ORDER BY id ROWS 1 PRECEDING) + "
    "coalesce(lag(n) OVER (ORDER BY price, id), 0) AS n FROM $0)",
    "(SELECT a.id, b.price, a.n * b.n AS n FROM $0 AS a JOIN {t} AS b ON a.price = b.price AND "
    "a.id = b.id)",
    "(SELECT a.id, a.price, a.n + count(b.id) AS n FROM $0 AS a LEFT JOIN {t} AS b ON b.price < "
    "a.price "
    "GROUP BY a.id, a.price, a.n)",
    "(SELECT id, price, n + (SELECT count(*) FROM {t} AS b WHERE b.price >= a.price) AS n FROM $0 "
    "AS a)",
    "(SELECT id, price, n * (price IN (SELECT price FROM {t} WHERE n > 3)) AS n FROM $0)",
    "(SELECT id, price, CASE WHEN price > {2} THEN n * 2 WHEN price = {1} THEN 0 ELSE -n END AS n "
    "FROM $0)",
    "(WITH m AS MATERIALIZED (SELECT * FROM $0) SELECT * FROM m WHERE price <> (SELECT max(price) "
    "FROM m))",
    "(WITH RECURSIVE r(id, price, n) AS (SELECT * FROM $0 UNION SELECT id, price, n - 7 FROM r "
    "WHERE n BETWEEN 5 AND 20 ORDER BY 2) SELECT * FROM r)",
    "(SELECT id, price, n FROM $0 WHERE (price, id) > ({1}, 20) AND {add}(price, {2}) > {3})",
    "(SELECT min(id) AS id, price, count(*) AS n FROM $0 GROUP BY price HAVING {sum}(price) < {2})",
};
// NOLINTEND(bugprone-suspicious-missing-comma)

class TwinTest : public DaemonTest {
 protected:
  size_t Below(size_t bound) { return random_() % bound; }

  static int Cents(size_t choice) { return (static_cast<int>(choice * choice) - 40) * 25; }

  std::string Spelled(int cents) {
    return absl::StrFormat("'%s%d.%02d%s'", cents < 0 ? "-" : "", std::abs(cents) / 100,
                           std::abs(cents) % 100, Below(3) == 0 ? "0" : "");
  }

  void SetUp() override {
    ASSERT_NO_FATAL_FAILURE(DaemonTest::SetUp());
    Must("CREATE TABLE exact0(id INTEGER PRIMARY KEY, price TEXT COLLATE exact_decimal, n INT)");
    Must(
        "CREATE TABLE exact1(id INT, price TEXT COLLATE exact_decimal, n INT, "
        "PRIMARY KEY (price, id)) WITHOUT ROWID");
    Must("CREATE INDEX by_n ON exact1(n, price DESC)");
    Must("CREATE TABLE cents(id INTEGER PRIMARY KEY, price INT, n INT)");
    for (int id = 1; id <= 40; ++id) {
      const int cents = Cents(Below(24));
      Must(absl::Substitute("INSERT INTO cents VALUES ($0, $1, $2)", id, cents, id % 7));
      Must(absl::Substitute("INSERT INTO exact0 VALUES ($0, $1, $2)", id, Spelled(cents), id % 7));
    }
    Must("INSERT INTO exact1 SELECT * FROM exact0");
  }

  std::string AnySource() {
    std::string source = "{t}";
    for (size_t depth = 1 + Below(3); depth > 0; --depth) {
      source = absl::Substitute(kSources[Below(std::size(kSources))], source);
    }
    return source;
  }

  std::pair<Twin, Twin> AnyTwins() {
    Twin exact{absl::StrCat("exact", Below(2)), {}, "decimal_add", "decimal_sum"};
    Twin whole{"cents", {}, "", "sum"};
    for (size_t i = 0; i < exact.prices.size(); ++i) {
      const int cents = Cents(Below(24));
      whole.prices[i] = absl::StrCat(cents);
      exact.prices[i] = Below(2) == 0 ? Spelled(cents) : absl::StrCat(cents / 100.0);
    }
    exact.prices[1] = Spelled(std::stoi(whole.prices[1]));  // It is an argument of decimal_add.
    return {exact, whole};
  }

  static std::string For(const Twin& twin, std::string sql) {
    if (twin.add.empty()) absl::StrReplaceAll({{"{add}(price, {2})", "(price + {2})"}}, &sql);
    return absl::StrReplaceAll(sql, {{"{t}", twin.table},
                                     {"{1}", twin.prices[0]},
                                     {"{2}", twin.prices[1]},
                                     {"{3}", twin.prices[2]},
                                     {"{add}", twin.add},
                                     {"{sum}", twin.sum}});
  }

 private:
  std::mt19937 random_{TrialSeed()};
};

TEST_F(TwinTest, ACorrectQueryIsNeverRefusedAndGivesTheSameRows) {
  int with_rows = 0;
  const int rounds = QuickOrLong(600, 20'000);
  for (int round = 0; round < rounds && !HasFailure(); ++round) {
    const auto [exact, whole] = AnyTwins();
    const std::string sql = "SELECT id, n * 3 FROM " + AnySource() + " ORDER BY price, id, n";
    const auto result = Try(For(exact, sql));
    ASSERT_OK(result) << For(exact, sql);
    EXPECT_EQ(ToLines(*result), Rows(For(whole, sql))) << For(exact, sql);
    with_rows += result->rows().empty() ? 0 : 1;
  }
  EXPECT_GT(with_rows, rounds / 2);
}

TEST_F(TwinTest, NoQueryHidesThatAPriceIsExact) {
  for (int round = 0; round < QuickOrLong(600, 20'000) && !HasFailure(); ++round) {
    const std::string source = For(AnyTwins().first, AnySource());
    EXPECT_THAT(Try("SELECT price * 2 FROM " + source), IsRefusedSaying("decimal_mul")) << source;
    const auto described = client().Describe(Sql("SELECT n, price FROM " + source));
    ASSERT_OK(described) << source;
    EXPECT_EQ(described->columns(1).kind(), v1::SCALAR_KIND_DECIMAL) << source;
  }
}

}  // namespace
}  // namespace inkwell::test

#include <absl/strings/str_cat.h>
#include <absl/strings/substitute.h>
#include <absl/time/time.h>

#include <algorithm>
#include <random>
#include <ranges>

#include "tests/functions/schoolbook.h"
#include "tests/support/fixture.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;

constexpr char kLargest[] = "79228162514264337593543950335";

class ExactSqlTest : public DaemonTest {
 protected:
  size_t Below(size_t bound) { return random_() % bound; }

  // Often at the edge of 63, 64 or 96 bits, and often with trailing zeros.
  std::string AnyDecimal() {
    const Lines edges = {"0",
                         "1",
                         "5",
                         "9223372036854775807",
                         "9223372036854775808",
                         "18446744073709551615",
                         "18446744073709551616",
                         kLargest};
    std::string digits = edges[Below(edges.size())];
    if (Below(4) != 0) {
      digits.assign(1 + Below(Below(2) == 0 ? 8 : 28), '0');
      const size_t filled = Below(2) == 0 ? digits.size() : 1 + Below(digits.size());
      for (size_t i = 0; i < filled; ++i) digits[i] += i == 0 ? 1 + Below(9) : Below(10);
    }
    const bool negative = digits != "0" && Below(2) == 0;
    const size_t scale = Below(Below(2) == 0 ? 4 : 29);
    if (digits.size() <= scale) digits.insert(0, scale + 1 - digits.size(), '0');
    if (scale > 0) digits.insert(digits.size() - scale, ".");
    return (negative ? "-" : "") + digits;
  }

  // Few moments, so that many are equal across offsets.
  std::string AnyInstant() {
    const absl::Time time = absl::UnixEpoch() + absl::Hours(static_cast<int>(Below(30))) +
                            absl::Nanoseconds(100 * static_cast<int>(Below(2)));
    const int offset_minutes = 15 * static_cast<int>(Below(113)) - 14 * 60;
    return absl::FormatTime("%Y-%m-%dT%H:%M:%E7S%Ez", time,
                            absl::FixedTimeZone(60 * offset_minutes));
  }

  // Makes the table term(x), in this order of rowids.
  void Store(const Lines& texts) {
    Must("DROP TABLE IF EXISTS term");
    Must("CREATE TABLE term(x TEXT)");
    v1::Statement insert = Sql("INSERT INTO term VALUES (CAST(?1 AS TEXT))");
    for (const std::string& text : texts) insert.add_batch()->add_values()->set_blob(text);
    MustExecute(insert);
  }

  // The rows of a query, or an overflow if one of `exact` does not fit.
  void ExpectExact(const v1::Statement& query, const std::vector<Schoolbook>& exact) {
    SCOPED_TRACE(query.DebugString());
    const auto result = client().Execute(query);
    Lines expected;
    for (const Schoolbook& each : exact) {
      const std::optional<std::string> stored = each.Stored();
      if (!stored) {
        ++overflows;
        EXPECT_THAT(result, FailsSaying(Code::kInvalidArgument, "does not fit"));
        return;
      }
      expected.push_back(*stored);
    }
    ++answers;
    ASSERT_OK(result);
    EXPECT_EQ(ToLines(*result), expected);
  }

  // Agreeing with one ranking on every pair makes a collation a total order.
  void ExpectOrder(std::string_view collation, const Lines& valid,
                   const std::function<int(const std::string&, const std::string&)>& compare) {
    Lines texts = valid;
    texts.append_range(Lines{"", "-", "+1", "01", "1.", "1e", "2027-02-30T00:00:00Z"});
    for (int i = 0; i < 30; ++i) {
      std::string damaged = valid[Below(valid.size())];
      damaged.insert(Below(damaged.size() + 1), 1, std::string_view("\0 x\xff", 4)[Below(4)]);
      texts.push_back(damaged);
    }
    Store(texts);
    Lines expected;
    for (size_t a = 0; a < texts.size(); ++a) {
      for (size_t b = 0; b < texts.size(); ++b) {
        int order = a < b ? -1 : 1;
        if (std::max(a, b) < valid.size()) order = compare(texts[a], texts[b]);
        if (std::min(a, b) >= valid.size()) order = std::clamp(texts[a].compare(texts[b]), -1, 1);
        expected.push_back(absl::StrCat(order));
      }
    }
    EXPECT_EQ(Rows(absl::Substitute("SELECT (a.x > b.x COLLATE $0) - (a.x < b.x COLLATE $0) "
                                    "FROM term a, term b ORDER BY a.rowid, b.rowid",
                                    collation)),
              expected);
    // A join goes through an automatic index.
    EXPECT_THAT(Rows(absl::StrCat("SELECT count(*) FROM term a JOIN term b ON a.x = b.x COLLATE ",
                                  collation)),
                ElementsAre(absl::StrCat(std::ranges::count(expected, "0"))));
  }

  int answers = 0;
  int overflows = 0;

 private:
  std::mt19937_64 random_{20270102};  // NOLINT: the same cases on every run.
};

TEST_F(ExactSqlTest, ArithmeticAgreesWithSchoolbook) {
  for (int i = 0; i < 1000 && !HasFailure(); ++i) {
    const std::string a = AnyDecimal(), b = AnyDecimal();
    const Schoolbook x = Schoolbook::Of(a), y = Schoolbook::Of(b);
    ExpectExact(Sql("SELECT decimal_add(?1, ?2)", a, b), {x + y});
    ExpectExact(Sql("SELECT decimal_sub(?1, ?2)", a, b), {x - y});
    ExpectExact(Sql("SELECT decimal_mul(?1, ?2)", a, b), {x * y});
    EXPECT_THAT(Rows("SELECT decimal_cmp(?1, ?2)", a, b),
                ElementsAre(absl::StrCat((x - y).sign())));
  }
  EXPECT_GT(answers, 1000);
  EXPECT_GT(overflows, 100);
}

TEST_F(ExactSqlTest, SumsAndSlidingWindowsAgreeWithSchoolbook) {
  for (int i = 0; i < 400 && !HasFailure(); ++i) {
    Lines terms(1 + Below(5));
    std::ranges::generate(terms, [&] { return AnyDecimal(); });
    std::string values;
    Schoolbook total, previous;
    std::vector<Schoolbook> pairs;
    for (const std::string& text : terms) {
      absl::StrAppend(&values, values.empty() ? "(VALUES " : ", ", "('", text, "')");
      const Schoolbook term = Schoolbook::Of(text);
      total = total + term;
      pairs.push_back(std::exchange(previous, term) + term);
    }
    ExpectExact(Sql("SELECT decimal_sum(column1) FROM " + values + ")"), {total});
    ExpectExact(Sql("SELECT decimal_sum(column1) OVER (ROWS 1 PRECEDING) FROM " + values + ")"),
                pairs);
  }
  EXPECT_GT(answers, 200);
  EXPECT_GT(overflows, 50);
}

TEST_F(ExactSqlTest, OnlyTheTotalOfASumHasToFit) {
  const std::string least = absl::StrCat("-", kLargest);
  Store({kLargest, kLargest, "0.0000000000000000000000000001", least, least});
  EXPECT_THAT(Rows("SELECT decimal_sum(x) FROM term"),
              ElementsAre("0.0000000000000000000000000001"));
}

TEST_F(ExactSqlTest, IntegersAreDecimalsAndResultsAreStoredText) {
  EXPECT_THAT(Rows("SELECT decimal_sub(?1, 1), decimal_add('1.50', '0.5'), decimal_mul('1.50', 3), "
                   "decimal_mul('-0.5', 0), typeof(decimal_add(1, 1))",
                   INT64_MIN),
              ElementsAre("-9223372036854775809|2|4.50|0|text"));
}

TEST_F(ExactSqlTest, NullBehavesAsInSql) {
  EXPECT_THAT(Rows("SELECT decimal_add(NULL, 1), decimal_sub(1, NULL), decimal_mul(NULL, 0), "
                   "decimal_cmp(1, NULL), instant_ticks(NULL), decimal_sum(1) FILTER (WHERE 0)"),
              ElementsAre("NULL|NULL|NULL|NULL|NULL|NULL"));
  EXPECT_THAT(Rows("SELECT decimal_sum(column1) OVER (ROWS 1 PRECEDING) "
                   "FROM (VALUES (NULL), ('1.500'), (NULL), (NULL), ('2.5'))"),
              ElementsAre("NULL", "1.500", "1.500", "NULL", "2.5"));
}

TEST_F(ExactSqlTest, AMalformedArgumentIsAnErrorThatNamesTheFunctionAndTheValue) {
  for (const char* bad : {"77.5", "x'3737'", "'77e'", "' 77'", "'077'", "'77' || char(0)", "''",
                          "'79228162514264337593543950377'"}) {
    for (const std::string_view call :
         {"decimal_add($0, 1)", "decimal_sub(1, $0)", "decimal_mul(0, $0)", "decimal_cmp($0, 1)",
          "decimal_sum($0)", "instant_ticks($0)"}) {
      const auto result = Try("SELECT " + absl::Substitute(call, bad));
      EXPECT_THAT(result, Fails(Code::kInvalidArgument, "INVALID_VALUE")) << call << bad;
      EXPECT_THAT(result, FailsSaying(Code::kInvalidArgument, call.substr(0, call.find('('))));
      EXPECT_EQ(result.status().message().contains("77"), std::string_view(bad).contains("77"));
    }
  }
}

TEST_F(ExactSqlTest, TicksCountFromTheYearOneInUtc) {
  EXPECT_THAT(Rows("SELECT instant_ticks('0001-01-01T01:00:00.0000001+01:00'), "
                   "instant_ticks('1970-01-01T00:00:00Z'), "
                   "instant_ticks('9999-12-31T23:59:59.9999999+00:00')"),
              ElementsAre("1|621355968000000000|3155378975999999999"));
}

TEST_F(ExactSqlTest, TheDecimalCollationOrdersByValueAndThenMalformedTextByBytes) {
  Lines valid = {"1.5", "1.50", "0", "0.00", "100", "100.0"};
  while (valid.size() < 60) valid.push_back(AnyDecimal());
  ExpectOrder("decimal", valid, [](const std::string& a, const std::string& b) {
    return (Schoolbook::Of(a) - Schoolbook::Of(b)).sign();
  });
}

TEST_F(ExactSqlTest, TheInstantCollationOrdersByMomentAndThenMalformedTextByBytes) {
  Lines valid = {"1970-01-01T01:00:00Z", "1970-01-01T02:00:00.0000000+01:00"};
  while (valid.size() < 60) valid.push_back(AnyInstant());
  ExpectOrder("instant", valid, [](const std::string& a, const std::string& b) {
    absl::Time x, y;
    EXPECT_TRUE(absl::ParseTime(absl::RFC3339_full, a, &x, nullptr));
    EXPECT_TRUE(absl::ParseTime(absl::RFC3339_full, b, &y, nullptr));
    return (x > y) - (x < y);
  });
}

}  // namespace
}  // namespace inkwell::test

#include "tests/relations/fixture.h"

namespace inkwell::test {
namespace {

class ExactRelationTest : public RelationTest {
 protected:
  void SetUp() override {
    ASSERT_NO_FATAL_FAILURE(RelationTest::SetUp());
    Must(
        "CREATE TABLE quote(id INTEGER PRIMARY KEY, symbol TEXT, at TEXT COLLATE exact_instant, "
        "close TEXT COLLATE exact_decimal)");
    Must("CREATE INDEX by_time ON quote(symbol, at, id)");
    Must("CREATE INDEX by_close ON quote(close)");
    Must(
        "INSERT INTO quote VALUES (1, 'a', '2027-01-04T09:30:00-05:00', '9.5'), "
        "(2, 'a', '2027-01-04T12:00:00Z', '10.25'), (3, 'a', '2027-01-04T11:00:00-05:00', '1E2'), "
        "(4, 'b', '2027-01-04', '2')");
  }

  static v1::Relation Quotes() {
    return Table("q", "quote",
                 {Required("id", kInt64), Required("symbol", kString), Required("at", kInstant),
                  Required("close", kDecimal)},
                 {"id"});
  }

  // Of a query without parameters.
  std::string PlanOf(const v1::RelationQuery& query) {
    const v1::Template compiled = client().CompileRelation(query)->definition();
    v1::Statement explain = Sql("EXPLAIN QUERY PLAN " + compiled.sql());
    *explain.mutable_bindings() = compiled.constants();
    return absl::StrJoin(ToLines(MustExecute(explain)), "\n");
  }
};

TEST_F(ExactRelationTest, AFilterSeeksInTheIndex) {
  const v1::RelationQuery query =
      Selecting(Filter(Quotes(), Gt(Field("close"), Constant(DecimalValue("10")))), "q", {"close"});
  EXPECT_THAT(Results(query), UnorderedElementsAre("10.25m", "100m"));
  EXPECT_THAT(PlanOf(query), HasSubstr("by_close (close>?)"));
}

TEST_F(ExactRelationTest, TheLatestRowOfEachGroupIsFoundBySeeks) {
  const v1::RelationQuery query = Selecting(
      Representative(
          Filter(Quotes(), Le(Field("at"), Constant(InstantValue("2027-01-04T16:00:00+01:00")))),
          {Field("symbol")}, {Desc(Field("at")), Desc(Field("id"))}),
      "q", {"id", "at"});
  EXPECT_THAT(Results(query), UnorderedElementsAre("1|2027-01-04T09:30:00.0000000-05:00t",
                                                   "4|2027-01-04T00:00:00.0000000+00:00t"));
  EXPECT_THAT(PlanOf(query), HasSubstr("by_time (symbol=? AND at<?)"));
}

}  // namespace
}  // namespace inkwell::test

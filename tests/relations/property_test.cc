#include <absl/strings/match.h>
#include <google/protobuf/text_format.h>

#include <algorithm>
#include <map>

#include "tests/relations/fixture.h"
#include "tests/relations/generator.h"
#include "tests/relations/interpreter.h"

namespace inkwell::test {
namespace {

// The parameter says whether the tables have indexes.
class RandomTreeTest : public RelationTest, public testing::WithParamInterface<bool> {
 protected:
  void Load(const RandomData& data) {
    v1::ExecuteRequest request;
    request.mutable_statements()->Add(data.statements.begin(), data.statements.end());
    ASSERT_OK(client().Execute(request));
  }

  void Check(const RandomQuery& query, const Tables& tables) {
    Page actual = Fetch(query.request);
    if (query.careless && absl::StartsWith(actual.status.message(), "SQLITE_REL_")) {
      ++seen["refusal"];
      return;
    }
    ASSERT_OK(actual.status);
    Lines expected;
    for (const v1::Row& row : Interpret(query.request, tables)) {
      expected.push_back(RelationLine(row));
    }
    if (!query.ordered) {
      std::ranges::sort(expected);
      std::ranges::sort(actual.rows);
    }
    ASSERT_EQ(actual.rows, expected);
    if (expected.empty()) return;
    for (const std::string& feature : query.features) ++seen[feature];
    if (query.ordered) CheckPages(query.request, expected);
    if (query.features.contains("representative")) {
      const auto compiled = client().CompileRelation(query.request.query());
      ASSERT_OK(compiled);
      ++seen[absl::StrContainsIgnoreCase(compiled->definition().sql(), "row_number") ? "window"
                                                                                     : "seek"];
    }
  }

  void CheckPages(v1::RunRelationRequest request, const Lines& expected) {
    const size_t limit = 1 + (expected.size() / 6);
    request.mutable_query()->set_limit(limit);
    for (auto next = expected.begin(); next != expected.end();) {
      const auto end = next + std::min<ptrdiff_t>(static_cast<int>(limit), expected.end() - next);
      const Page page = Fetch(request);
      ASSERT_OK(page.status);
      ASSERT_EQ(page.rows, Lines(next, end)) << "from row " << next - expected.begin();
      ASSERT_EQ(page.next_cursor.empty(), end == expected.end());
      request.set_cursor(page.next_cursor);
      next = end;
    }
    if (expected.size() > 1) ++seen["paging"];
  }

  std::map<std::string, int> seen;  // But for refusals, only queries that gave rows count.
};

TEST_P(RandomTreeTest, RunAgreesWithTheInterpreter) {
  RandomData data;
  for (uint32_t seed = 0; seed < 400; ++seed) {
    if (seed % 50 == 0) {
      data = MakeRandomData(seed, GetParam());
      ASSERT_NO_FATAL_FAILURE(Load(data));
    }
    const RandomQuery query = MakeRandomQuery(seed);
    Check(query, data.tables);
    if (HasFailure()) {
      google::protobuf::TextFormat::Printer printer;
      printer.SetSingleLineMode(true);
      std::string tree;
      ASSERT_TRUE(printer.PrintToString(query.request, &tree));
      FAIL() << "seed " << seed << ": " << tree;
    }
  }
  for (const char* feature : {"filter", "project", "inner join", "left join", "representative",
                              "order", "parameter", "guard", "paging", "refusal", "window"}) {
    EXPECT_GE(seen[feature], 25) << feature;
  }
  if (GetParam()) {
    EXPECT_GE(seen["seek"], 10);
  }
}

INSTANTIATE_TEST_SUITE_P(, RandomTreeTest, testing::Bool(),
                         [](const auto& each) { return each.param ? "Indexed" : "Plain"; });

}  // namespace
}  // namespace inkwell::test

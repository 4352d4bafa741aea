// The checker itself, on histories made by hand.
#include "tests/history/history.h"

#include "tests/support/matchers.h"

namespace inkwell::test {
namespace {

// Two writes, one after the other, and then a read. Each test changes one thing.
class CheckerTest : public testing::Test {
 protected:
  absl::Status Check() const { return CheckHistory(operations, log); }
  static auto Finds(const char* text) { return FailsSaying(Code::kInternal, text); }

  std::vector<Operation> operations = {
      {1, 2, Fate::kCommitted, 0, {{.cell = 0, .addend = 5, .returned = 5}}},
      {3, 4, Fate::kCommitted, 1, {{.cell = 1, .source = 0, .addend = 2, .returned = 7}}},
      {5, 6, Fate::kRead, 2, {{.cell = 1, .returned = 7}}},
  };
  std::vector<int64_t> log = {0, 1};
  Operation& first = operations[0];
  Operation& second = operations[1];
  Operation& read = operations[2];
};

TEST_F(CheckerTest, AcceptsASerialHistory) { EXPECT_OK(Check()); }

TEST_F(CheckerTest, FindsALostWrite) {
  log = {0};
  EXPECT_THAT(Check(), Finds("1 was acknowledged and is lost"));
}

TEST_F(CheckerTest, FindsAWriteAppliedTwice) {
  second.fate = Fate::kUnknown;
  log = {0, 1, 1};
  EXPECT_THAT(Check(), Finds("1 was applied twice"));
}

TEST_F(CheckerTest, FindsARefusedWriteThatWasApplied) {
  second.fate = Fate::kRefused;
  EXPECT_THAT(Check(), Finds("1 was applied, but"));
}

TEST_F(CheckerTest, FindsAWriteThatNobodySent) {
  log.push_back(3);
  EXPECT_THAT(Check(), Finds("3 was never sent"));
}

TEST_F(CheckerTest, FindsTwoWritesFromOneVersion) {
  second.version = 0;
  EXPECT_THAT(Check(), Finds("1 saw version 0 but was applied to 1"));
}

TEST_F(CheckerTest, FindsAReadOfUncommittedData) {
  second.fate = Fate::kRefused;
  log = {0};
  EXPECT_THAT(Check(), Finds("2 saw version 2, which was never committed"));
}

TEST_F(CheckerTest, FindsAReadOfTwoVersions) {
  read.steps.push_back({.cell = 0, .returned = 0});
  EXPECT_THAT(Check(), Finds("2 got 0 from cell 0, where the model has 5"));
}

TEST_F(CheckerTest, FindsAStepThatSurvivedItsRollback) {
  first.steps[0].undone = true;
  EXPECT_THAT(Check(), Finds("1 got 7 from cell 1, where the model has 2"));
}

TEST_F(CheckerTest, FindsAStaleReadUnlessItOverlapsTheWrite) {
  read = {5, 6, Fate::kRead, 1, {{.cell = 1, .returned = 0}}};
  EXPECT_THAT(Check(), Finds("2 (version 1) began after operation 1"));
  std::swap(second.ended, read.began);
  EXPECT_OK(Check());
}

TEST_F(CheckerTest, FindsAReadOfAWriteThatWasNotSentYet) {
  std::swap(second.began, read.began);
  std::swap(second.ended, read.ended);
  EXPECT_THAT(Check(), Finds("1 (version 2) began after operation 2"));
}

TEST_F(CheckerTest, FindsReadsThatGoBackInTime) {
  second.ended = 9;
  operations.push_back({7, 8, Fate::kRead, 1});
  EXPECT_THAT(Check(), Finds("3 (version 1) began after operation 2"));
}

TEST_F(CheckerTest, FindsAWriteThatOvertookAnotherOfItsStream) {
  std::swap(first.ended, second.began);
  first.sent_after = 1;
  EXPECT_THAT(Check(), Finds("0 overtook operation 1"));
}

TEST_F(CheckerTest, LetsAnUnknownWriteHappenLateOrNever) {
  second.fate = Fate::kUnknown;
  read = {5, 6, Fate::kRead, 1};
  EXPECT_OK(Check());
  log = {0};
  EXPECT_OK(Check());
}

}  // namespace
}  // namespace inkwell::test

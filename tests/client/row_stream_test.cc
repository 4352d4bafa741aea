#include <thread>

#include "client/client.h"
#include "tests/support/fixture.h"

namespace inkwell::test {
namespace {

using RowStreamTest = DaemonTest;

// 1, 2, 3 and so on for ever, as `n` in the table `numbers`.
v1::Statement FromNumbers(std::string_view select) {
  return Sql(absl::StrCat(
      "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers) ", select));
}

TEST_F(RowStreamTest, GivesEveryRowInOrder) {
  RowStream rows = client().Query(FromNumbers("SELECT n, zeroblob(4096) FROM numbers LIMIT 2000"));
  int64_t count = 0;
  for (const v1::Row& row : rows) ASSERT_EQ(row.values(0).integer(), ++count);
  EXPECT_OK(rows.status());
  EXPECT_EQ(count, 2000);
  EXPECT_EQ(rows.columns().at(0).name(), "n");
}

TEST_F(RowStreamTest, TakesARowOverTheDefaultLimitOfGrpc) {
  RowStream rows = client().Query(Sql("SELECT zeroblob(5000000)"));
  const v1::Row* row = rows.Next();
  ASSERT_NE(row, nullptr) << rows.status();
  EXPECT_EQ(row->values(0).blob().size(), 5'000'000U);
}

TEST_F(RowStreamTest, AFailureIsInTheStatus) {
  RowStream rows = client().Query(Sql("SELECT * FROM missing"));
  EXPECT_TRUE(rows.columns().empty());
  EXPECT_EQ(rows.Next(), nullptr);
  EXPECT_THAT(rows.status(), FailsSaying(Code::kInvalidArgument, "missing"));
}

TEST_F(RowStreamTest, AnEndlessReadEndsByDestructionCancelOrDeadline) {
  EXPECT_NE(client().Query(FromNumbers("SELECT n FROM numbers")).Next(), nullptr);

  const v1::Statement silent = FromNumbers("SELECT count(*) FROM numbers");
  RowStream cancelled = client().Query(silent);
  const std::jthread canceller([&] { cancelled.Cancel(); });
  EXPECT_EQ(cancelled.Next(), nullptr);
  EXPECT_THAT(cancelled.status(), Fails(Code::kCancelled));

  RowStream late = client().Query(silent, {.timeout = absl::Milliseconds(50)});
  EXPECT_EQ(late.Next(), nullptr);
  EXPECT_THAT(late.status(), Fails(Code::kDeadlineExceeded));
}

TEST_F(RowStreamTest, IsOpenedAgainOnlyBeforeItsFirstRow) {
  RowStream begun = client().Query(FromNumbers("SELECT zeroblob(4096) FROM numbers"));
  ASSERT_NE(begun.Next(), nullptr);
  daemon.Kill();
  RowStream fresh = client().Query(Sql("SELECT 1"));
  ASSERT_OK(daemon.Restart());
  while (begun.Next() != nullptr) {
  }
  EXPECT_THAT(begun.status(), Fails(Code::kUnavailable));
  EXPECT_NE(fresh.Next(), nullptr) << fresh.status();
}

}  // namespace
}  // namespace inkwell::test

#include <absl/log/log_sink.h>
#include <absl/log/log_sink_registry.h>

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

// What this thread logs as an error while it lives.
class LoggedErrors final : public absl::LogSink {
 public:
  LoggedErrors() { absl::AddLogSink(this); }
  ~LoggedErrors() override { absl::RemoveLogSink(this); }

  void Send(const absl::LogEntry& entry) override {
    if (std::this_thread::get_id() == thread_ &&
        entry.log_severity() == absl::LogSeverity::kError) {
      lines.emplace_back(entry.text_message());
    }
  }

  Lines lines;

 private:
  const std::thread::id thread_ = std::this_thread::get_id();
};

v1::Statement FailingAtRow1000() {
  return FromNumbers("SELECT zeroblob(4096), json(iif(n < 1000, '1', '{')) FROM numbers");
}

TEST_F(RowStreamTest, AFailureThatNobodyCheckedIsLoggedOnce) {
  LoggedErrors errors;
  {
    RowStream rows = client().Query(FailingAtRow1000());
    ASSERT_NE(rows.Next(), nullptr);
    EXPECT_OK(rows.status());  // Too early to count.
    while (rows.Next() != nullptr) continue;
    const RowStream moved = std::move(rows);
  }
  EXPECT_THAT(errors.lines, testing::ElementsAre(testing::HasSubstr("malformed JSON")));
}

TEST_F(RowStreamTest, NothingIsLoggedForRowsThatWereWholeCheckedOrLeftEarly) {
  LoggedErrors errors;
  for (const v1::Row& row : client().Query(Sql("SELECT 1"))) EXPECT_EQ(row.values_size(), 1);
  EXPECT_NE(client().Query(FailingAtRow1000()).Next(), nullptr);
  {
    RowStream rows = client().Query(FailingAtRow1000());
    while (rows.Next() != nullptr) continue;
    EXPECT_FALSE(rows.status().ok());
    EXPECT_EQ(rows.Next(), nullptr);
  }
  EXPECT_THAT(errors.lines, testing::IsEmpty());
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

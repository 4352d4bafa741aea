#include "tests/support/fixture.h"
#include "tests/support/outsider.h"
#include "tests/support/raw_calls.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;

class IdempotencyTest : public DaemonTest {
 protected:
  void SetUp() override {
    DaemonTest::SetUp();
    Must("CREATE TABLE counter AS SELECT 0 AS n");
  }

  static v1::ExecuteRequest Keyed(std::string_view key, v1::Statement statement) {
    v1::ExecuteRequest request = Request(std::move(statement));
    request.set_idempotency_key(key);
    return request;
  }
  static v1::ExecuteRequest Increment(std::string_view key, int by = 1) {
    return Keyed(key, Sql("UPDATE counter SET n = n + ?1 RETURNING n", by));
  }
  // The counter that the response holds, and whether it is a replay.
  static std::string Summary(const Answer& answer) {
    if (!answer.ok()) return answer.status().ToString();
    return ToLine(answer->results(0).rows(0)) + (answer->replayed() ? " replayed" : "");
  }
  std::string Send(const v1::ExecuteRequest& request) { return Summary(client().Execute(request)); }
  std::string Counter() { return Rows("SELECT n FROM counter").at(0); }
};

TEST_F(IdempotencyTest, ARetryGetsTheOriginalResultAfterLaterWritesAndACrash) {
  EXPECT_EQ(Send(Increment("a")), "1");
  EXPECT_EQ(Send(Increment("b")), "2");
  daemon.Kill();
  Restart();
  EXPECT_EQ(Send(Increment("a")), "1 replayed");
  EXPECT_EQ(Counter(), "2");
  Must("DROP TABLE counter");
  EXPECT_EQ(Send(Increment("a")), "1 replayed");
}

TEST_F(IdempotencyTest, TheSameKeyTwiceInOneGroupRunsOnce) {
  const auto answers =
      RunAsOneGroup(daemon, {ExecuteCall(Increment("a")), ExecuteCall(Increment("a"))});
  EXPECT_EQ(Summary(answers[0]), "1");
  EXPECT_EQ(Summary(answers[1]), "1 replayed");
  EXPECT_EQ(Counter(), "1");
}

TEST_F(IdempotencyTest, ARequestThatDiffersInAnythingIsRefused) {
  EXPECT_EQ(Send(Increment("a")), "1");
  v1::ExecuteRequest expecting = Increment("a");
  expecting.mutable_statements(0)->mutable_expect()->set_min_rows(1);
  for (const auto& other : {Increment("a", 2), expecting, Keyed("a", Sql("SELECT 1"))}) {
    EXPECT_THAT(client().Execute(other), Fails(Code::kAlreadyExists, "KEY_REUSED"));
  }
  EXPECT_THAT(client().BeginWrite({.idempotency_key = "a"}).Begin(),
              Fails(Code::kAlreadyExists, "KEY_REUSED"));
  EXPECT_EQ(Counter(), "1");
}

TEST_F(IdempotencyTest, AFailedRequestUsesUpNoKey) {
  EXPECT_THAT(client().Execute(Keyed("a", Sql("UPDATE counter SET n = 9", ExpectRows(2)))),
              Fails(Code::kFailedPrecondition));
  EXPECT_EQ(Send(Increment("a")), "1");
}

TEST_F(IdempotencyTest, AKeyIsShortAndBelongsToAWrite) {
  EXPECT_THAT(client().Execute(Increment(std::string(257, 'k'))),
              FailsSaying(Code::kInvalidArgument, "256"));
  v1::ExecuteRequest read = Increment("a");
  read.set_read_only(true);
  EXPECT_THAT(client().Execute(read), FailsSaying(Code::kInvalidArgument, "read_only"));
  EXPECT_THAT(client().BeginRead({.idempotency_key = "a"}).Begin(), Fails(Code::kInvalidArgument));
}

TEST_F(IdempotencyTest, ATransactionsKeyIsStoredOnlyByItsCommit) {
  const auto begin = [&] { return client().BeginWrite({.idempotency_key = "t"}); };
  Transaction abandoned = begin();
  ASSERT_OK(abandoned.Execute(InsertTag("abandoned")));
  abandoned.Rollback();
  ASSERT_OK(begin().Commit({InsertTag("kept")}));
  EXPECT_THAT(begin().Commit({InsertTag("again")}),
              Fails(Code::kAlreadyExists, "ALREADY_COMMITTED"));
  EXPECT_THAT(Tags(), ElementsAre("kept"));
}

TEST_F(IdempotencyTest, ARetryRunsAgainOnceItsKeyHasExpired) {
  EXPECT_EQ(Send(Increment("a")), "1");
  const auto age_by_days = [&](int days) {
    Outsider(daemon.database())
        .Rows(absl::StrCat(
            "UPDATE __inkwell_idempotency SET stored_at_ms = stored_at_ms - 86400000 * ", days));
  };
  age_by_days(6);
  EXPECT_EQ(Send(Increment("a")), "1 replayed");
  age_by_days(1);
  EXPECT_EQ(Send(Increment("a")), "2");
  EXPECT_EQ(Send(Increment("a")), "2 replayed");
}

TEST_F(IdempotencyTest, ExpiredKeysAreRemovedWithoutFurtherWrites) {
  EXPECT_EQ(Send(Increment("a")), "1");
  Outsider(daemon.database())
      .Rows(Counting("INSERT INTO __inkwell_idempotency SELECT NULL, x, 0, '', x'' FROM n", 3000) +
            "; UPDATE __inkwell_idempotency SET stored_at_ms = 9e15 WHERE key = 'a'");
  Restart({"--idempotency-key-lifetime", "20ms"});
  while (Rows("SELECT count(*) FROM __inkwell_idempotency") != Lines{"1"}) {
  }
  EXPECT_THAT(Rows("SELECT key FROM __inkwell_idempotency"), ElementsAre("a"));
}

}  // namespace
}  // namespace inkwell::test

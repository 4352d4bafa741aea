// Transactions of a SQL session, and what becomes of one that is lost.
#include <thread>

#include "tests/sessions/session_fixture.h"
#include "tests/support/raw_calls.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class TransactionsTest : public SessionTest {
 protected:
  static std::string Add(std::string_view tag) {
    return absl::StrCat("INSERT INTO item(tag) VALUES ('", tag, "');");
  }

  void ExpectRefusalsUntilRollback() {
    const Lines before = Tags();
    for (const std::string& sql : Lines{Add("x"), "SELECT 1", "COMMIT", "BEGIN", "ROLLBACK TO s"}) {
      EXPECT_THAT(Say(sql), ElementsAre("TRANSACTION_FAILED")) << sql;
      EXPECT_EQ(transaction(), v1::SqlState::TRANSACTION_FAILED);
    }
    EXPECT_EQ(Tags(), before);
    EXPECT_THAT(Say("ROLLBACK; SELECT 1"), ElementsAre("1"));
    EXPECT_FALSE(session().in_transaction());
  }

  static v1::Call SqlCall(std::string_view sql, const v1::SqlState& state = {}) {
    v1::Call call;
    *call.mutable_sql()->add_statements() = Sql(sql);
    *call.mutable_sql()->mutable_state() = state;
    return call;
  }
};

TEST_F(TransactionsTest, EverySpellingOfBeginTakesTheWriter) {
  for (const char* begin : {"BEGIN", "begin deferred", "BEGIN IMMEDIATE TRANSACTION",
                            "/* a */ BEGIN EXCLUSIVE TRANSACTION name;", "SAVEPOINT [a b]"}) {
    EXPECT_THAT(Say(begin), IsEmpty());
    EXPECT_EQ(transaction(), v1::SqlState::TRANSACTION_WRITE) << begin;
    EXPECT_EQ(client().GetStatus().value().open_write_transactions(), 1);
    Say(Add("mine"));
    EXPECT_THAT(Say("SELECT tag FROM item"), ElementsAre("mine"));
    EXPECT_THAT(Tags(), IsEmpty());
    EXPECT_THAT(Say("ROLLBACK TRANSACTION"), IsEmpty());
  }
  EXPECT_THAT(Say("BEGIN;" + Add("a") + "END; BEGIN;" + Add("b") + "COMMIT;" + Add("c")),
              IsEmpty());
  EXPECT_THAT(Tags(), ElementsAre("a", "b", "c"));
}

TEST_F(TransactionsTest, BeginReadTakesASnapshot) {
  for (const char* begin : {"BEGIN READ", "BEGIN TRANSACTION READONLY", "BEGIN READ ONLY"}) {
    const Lines before = Tags();
    Say(begin);
    EXPECT_EQ(transaction(), v1::SqlState::TRANSACTION_READ);
    MustExecute(InsertTag(begin));
    EXPECT_THAT(Say(Add("x")), ElementsAre("WRITE_IN_READ"));
    EXPECT_EQ(Say("SELECT tag FROM item ORDER BY id; COMMIT"), before);
  }
}

TEST_F(TransactionsTest, AStatementThatFailsIsUndoneAlone) {
  Say("BEGIN;" + Add("a"));
  for (const char* bad : {"INSERT INTO item(tag) VALUES ('b'), ('a')", "SELEC", "BEGIN", "COMMIT x",
                          "RELEASE nothing", "CREATE TABLE t(x REFERENCES __inkwell_templates)"}) {
    EXPECT_THAT(Say(bad), testing::SizeIs(1)) << bad;
    EXPECT_EQ(transaction(), v1::SqlState::TRANSACTION_WRITE) << bad;
  }
  EXPECT_THAT(Say("COMMIT; SELECT count(*) FROM sqlite_schema WHERE name = 't'"), ElementsAre("0"));
  EXPECT_THAT(Tags(), ElementsAre("a"));
  for (const char* stray : {"COMMIT", "ROLLBACK", "RELEASE s"}) {
    EXPECT_THAT(session().Execute(Sql(stray)),
                FailsSaying(Code::kInvalidArgument, "no transaction"));
  }
}

TEST_F(TransactionsTest, SavepointsNestAndTheOutermostCommits) {
  Say("SAVEPOINT Outer;" + Add("a") + "SAVEPOINT inner;" + Add("b") + "ROLLBACK TO INNER;" +
      Add("c") + "SAVEPOINT outer; RELEASE outer");
  EXPECT_THAT(Tags(), IsEmpty());
  Say("RELEASE SAVEPOINT \"outer\"");
  EXPECT_FALSE(session().in_transaction());
  EXPECT_THAT(Tags(), ElementsAre("a", "c"));
}

TEST_F(TransactionsTest, AConflictThatRollsBackFailsIt) {
  Say("BEGIN; SAVEPOINT s;" + Add("a"));
  EXPECT_THAT(Say("INSERT OR ROLLBACK INTO item(tag) VALUES ('a');" + Add("b")),
              ElementsAre("UNIQUE_VIOLATION"));
  ExpectRefusalsUntilRollback();
  EXPECT_THAT(Tags(), IsEmpty());
}

TEST_F(TransactionsTest, TheIdleLimitFailsItAndTheNextStatementSaysSo) {
  RestartWith({"--write-idle-timeout=50ms"});
  Say("BEGIN;" + Add("lost"));
  MustExecute(InsertTag("another caller's"));
  EXPECT_THAT(session().Execute(Sql(Add("x"))), FailsSaying(Code::kAborted, "write-idle-timeout"));
  ExpectRefusalsUntilRollback();
}

TEST_F(TransactionsTest, AStatementsDeadlineFailsItButThatOfBeginDoesNot) {
  RestartWith({"--write-idle-timeout=600s"});
  const std::string endless = Counting("SELECT count(*) FROM n");
  SqlSession other = client().OpenSession();
  ASSERT_THAT(RunIn(session(), Sql("BEGIN;" + Add("a")), {absl::Milliseconds(500)}), IsEmpty());
  EXPECT_THAT(RunIn(other, Sql(endless), {absl::Milliseconds(600)}), ElementsAre("TIMED_OUT"));
  EXPECT_FALSE(other.in_transaction());
  EXPECT_THAT(Say("SELECT tag FROM item"), ElementsAre("a"));
  EXPECT_THAT(RunIn(session(), Sql(endless), {absl::Milliseconds(50)}), ElementsAre("TIMED_OUT"));
  ExpectRefusalsUntilRollback();
}

TEST_F(TransactionsTest, ABeginThatFailsLetsNothingCommitAlone) {
  Transaction holder = client().BeginWrite();
  ASSERT_OK(holder.Begin());
  EXPECT_THAT(RunIn(session(), Sql("BEGIN"), {absl::Milliseconds(50)}), ElementsAre("TIMED_OUT"));
  holder.Rollback();
  ExpectRefusalsUntilRollback();
  EXPECT_THAT(Say("BEGIN TRANSACTON"), ElementsAre("INVALID_SQL"));
  ExpectRefusalsUntilRollback();
}

TEST_F(TransactionsTest, CancelStopsAStatementWhereverItRuns) {
  const auto cancelled = [&](const std::string& sql) {
    const std::jthread canceller([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        const v1::GetStatusResponse status = client().GetStatus().value();
        if (status.running_reads() + status.queued_writes() > 0) session().Cancel();
      }
    });
    return RunIn(session(), Sql(sql), {absl::Minutes(10)});
  };
  EXPECT_THAT(cancelled(Counting("SELECT count(*) FROM n")), ElementsAre("CANCELLED"));
  {
    Transaction holder = client().BeginWrite();
    ASSERT_OK(holder.Begin());
    EXPECT_THAT(cancelled(Add("queued")), ElementsAre("CANCELLED"));
  }
  EXPECT_FALSE(session().in_transaction());
  EXPECT_THAT(cancelled("BEGIN READ;" + Counting("SELECT count(*) FROM n")),
              ElementsAre("CANCELLED"));
  ExpectRefusalsUntilRollback();
  EXPECT_THAT(Tags(), IsEmpty());
}

TEST_F(TransactionsTest, AnOperatorSeesItsLatestStatementAndCanEndIt) {
  RestartWith({"--write-idle-timeout=600s"});
  Say("BEGIN;" + Add("secret"));
  const v1::ListActivityResponse listed = client().ListActivity().value();
  const auto found = std::ranges::find_if(listed.activities(), &v1::Activity::holds_writer);
  ASSERT_NE(found, listed.activities().end());
  EXPECT_EQ(found->method(), "PipelineService.Sql");
  EXPECT_THAT(found->sql(), testing::StartsWith("INSERT INTO item(tag) VALUES (?)"));
  ASSERT_OK(client().CancelActivity(found->id()));
  MustExecute(InsertTag("next"));
  ExpectRefusalsUntilRollback();
  EXPECT_THAT(Tags(), ElementsAre("next"));
}

TEST_F(TransactionsTest, ARestartFailsATransactionAndSparesAnIdleSession) {
  SqlSession idle = client().OpenSession();
  RunIn(idle, Sql(Add("a")));
  Say("BEGIN;" + Add("lost"));
  daemon.Kill();
  ASSERT_OK(daemon.Restart());
  EXPECT_THAT(RunIn(idle, Sql("SELECT last_insert_rowid()")), ElementsAre("1"));
  ExpectRefusalsUntilRollback();
  EXPECT_THAT(Tags(), ElementsAre("a"));
}

TEST_F(TransactionsTest, DestroyingASessionOrEndingItsStreamRollsBack) {
  RestartWith({"--write-idle-timeout=600s", "--write-contended-timeout=600s"});
  {
    SqlSession brief = client().OpenSession();
    RunIn(brief, Sql("BEGIN;" + Add("a")));
  }
  for (const bool closes : {true, false}) {
    RawPipeline stream(daemon);
    ASSERT_OK(stream.AwaitReply(stream.Send(SqlCall("BEGIN;" + Add("b")))));
    if (!closes) continue;
    stream.CloseWrites();
    MustExecute(InsertTag("first"));
  }
  MustExecute(InsertTag("second"));
  EXPECT_THAT(Tags(), ElementsAre("first", "second"));
}

TEST_F(TransactionsTest, AStateGivesNoRightsAndNamesNothingOnAnotherStream) {
  RestartWith({"--socket-role=write", "--write-idle-timeout=600s"});
  Say("BEGIN;" + Add("a"));
  RawPipeline stream(daemon);
  const auto reason = [&](std::string_view sql, const v1::SqlState& state, bool resume = false) {
    v1::Call call = SqlCall(sql, state);
    call.mutable_sql()->set_resume(resume);
    return stream.AwaitReply(stream.Send(call)).value().sql().error().reason();
  };
  EXPECT_EQ(reason("COMMIT", session().state()), "TRANSACTION_FAILED");
  v1::SqlState forged;
  forged.set_next_offset(1000);
  EXPECT_EQ(reason("SELECT 1", forged, /*resume=*/true), "INVALID_REQUEST");
  forged.set_foreign_keys_off(true);
  EXPECT_EQ(reason("DELETE FROM item", forged), "ROLE_TOO_LOW");
  EXPECT_THAT(Tags(), IsEmpty());
  EXPECT_THAT(Say("COMMIT"), IsEmpty());
}

TEST_F(TransactionsTest, WritesThatFillItsStreamDoNotKeepItFromCommitting) {
  RestartWith({"--write-idle-timeout=600s", "--write-contended-timeout=600s"});
  RawPipeline stream(daemon);
  const v1::SqlState open = stream.AwaitReply(stream.Send(SqlCall("BEGIN"))).value().sql().state();
  v1::PipelineRequest flood;
  for (int i = 0; i < 5000; ++i) {
    *flood.add_calls() = ExecuteCall(InsertTag(absl::StrCat(i)), 600'000);
    flood.mutable_calls(i)->set_id(1000 + i);
  }
  stream.SendMessage(flood);
  EXPECT_FALSE(stream.AwaitReply(stream.Send(SqlCall("COMMIT", open))).value().sql().has_error());
  EXPECT_OK(stream.Await(1000));
  EXPECT_THAT(stream.Await(5999), Fails(Code::kResourceExhausted, "QUEUE_FULL"));
}

}  // namespace
}  // namespace inkwell::test

#include <unistd.h>

#include <filesystem>
#include <memory>
#include <ranges>
#include <set>
#include <thread>

#include "tests/monitoring/report.h"
#include "tests/support/outsider.h"
#include "tests/support/raw_calls.h"

namespace inkwell::test {
namespace {

using testing::HasSubstr;

constexpr char kShownEndlessInsert[] =
    "WITH RECURSIVE n(x) AS (SELECT ? UNION ALL SELECT x + ? FROM n LIMIT -?) "
    "INSERT INTO item(tag) SELECT ? FROM n WHERE x < ?";

// It inserts one row, and then looks for more for ever.
std::string EndlessInsert() {
  return Counting("INSERT INTO item(tag) SELECT 'secret' FROM n WHERE x < 2 -- secret");
}

auto WasCancelled() { return Fails(Code::kCancelled, "CANCELLED_BY_OPERATOR"); }

class ActivityTest : public ReportTest {
 protected:
  void SetUp() override {
    DaemonTest::SetUp();
    RestartPatient();
  }

  // No limit of the daemon's ends what these tests leave open.
  void RestartPatient(std::vector<std::string> flags = {}) {
    for (const char* limit : {"--default-deadline", "--write-idle-timeout", "--read-idle-timeout",
                              "--write-contended-timeout", "--write-total-timeout"}) {
      flags.insert(flags.end(), {limit, "1m"});
    }
    Restart(std::move(flags));
  }

  std::unique_ptr<Process> StartSql(const std::string& sql,
                                    const std::string& program = kCommandProgram) {
    return Process::Spawn({{program, "sql", "--address", daemon.address(), "--timeout", "1m", sql}})
        .value();
  }

  ReportRow AwaitActivity(const ReportRow& wanted) {
    ReportRow row;
    while (row.is_null() && !HasFailure()) row = RowLike(Report({"activity"}), wanted);
    return row;
  }

  void Cancel(const ReportRow& activity) {
    EXPECT_EQ(Report({"cancel", activity.at("id").dump()}),
              ReportRows(1, {{"cancelled", activity.at("id")}}));
  }

  void AwaitEnd(const ReportRow& activity) {
    while (!RowLike(Report({"activity"}), {{"id", activity.at("id")}}).is_null()) {
    }
  }

  absl::Status WriteThatTimesOut() {
    return client().Execute(InsertTag("late"), {.timeout = absl::Milliseconds(300)}).status();
  }
};

TEST_F(ActivityTest, AnOperatorFindsTheWriteThatHoldsOthersUpAndStopsIt) {
  const auto slow = StartSql(EndlessInsert());
  const ReportRow holder = AwaitActivity({{"writer", "holds"}, {"sql", kShownEndlessInsert}});
  EXPECT_EQ(holder["caller"], absl::StrCat("inkwell[", slow->pid(), "]"));
  EXPECT_EQ(holder["method"], "DatabaseService.Execute");
  EXPECT_EQ(holder["state"], "running");

  const auto patient = StartSql("INSERT INTO item(tag) VALUES ('patient')");
  const ReportRow waiter = AwaitActivity({{"sql", "INSERT INTO item(tag) VALUES (?)"}});
  EXPECT_EQ(waiter["state"], "waiting");
  EXPECT_EQ(waiter["writer"], "needs");

  const Outcome late = Inkwell({"sql", "--timeout", "300ms", "DELETE FROM item"});
  EXPECT_EQ(late.exit_code, 1);
  EXPECT_THAT(late.err, testing::ContainsRegex(absl::StrCat(
                            "TIMED_OUT: .* behind activity ", holder["id"].dump(),
                            " .DatabaseService.Execute, running, [0-9]+ ms old.: WITH")));
  EXPECT_THAT(late.err, HasSubstr(kShownEndlessInsert));

  const ReportRows both = Report({"activity"});
  ASSERT_EQ(both.size(), 2);
  EXPECT_EQ(both[0]["id"], holder["id"]);
  EXPECT_EQ(both[1]["id"], waiter["id"]);
  EXPECT_GT(both[0]["age_ms"], holder["age_ms"]);
  EXPECT_THAT(Inkwell({"activity"}).out, testing::ContainsRegex("running +holds +[0-9]+ +WITH"));

  Cancel(holder);
  const Outcome stopped = slow->Wait();
  EXPECT_EQ(stopped.exit_code, 1);
  EXPECT_THAT(stopped.err, HasSubstr("CANCELLED_BY_OPERATOR"));
  EXPECT_EQ(patient->Wait().exit_code, 0);
  EXPECT_EQ(Tags(), Lines{"patient"});
  EXPECT_THAT(Report({"activity"}), testing::IsEmpty());
}

TEST_F(ActivityTest, CancellingSparesTheWritesAroundIt) {
  Transaction gate = client().BeginWrite();
  ASSERT_OK(gate.Begin());
  RawPipeline pipeline(daemon);
  const uint64_t before = pipeline.Send(ExecuteCall(InsertTag("before")));
  const uint64_t endless = pipeline.Send(ExecuteCall(Sql(EndlessInsert())));
  const uint64_t queued = pipeline.Send(ExecuteCall(Sql("DELETE FROM item")));
  const uint64_t after = pipeline.Send(ExecuteCall(InsertTag("after")));
  pipeline.AwaitArrival();
  gate.Rollback();
  Cancel(AwaitActivity({{"sql", "DELETE FROM item"}, {"state", "waiting"}}));
  EXPECT_THAT(pipeline.Await(queued), WasCancelled());
  Cancel(AwaitActivity({{"sql", kShownEndlessInsert}, {"writer", "holds"}}));
  EXPECT_THAT(pipeline.Await(endless), WasCancelled());
  EXPECT_OK(pipeline.Await(before));
  EXPECT_OK(pipeline.Await(after));
  EXPECT_EQ(Tags(), (Lines{"before", "after"}));
}

TEST_F(ActivityTest, AnIdleTransactionShowsItsLatestStatementAndCanBeCancelled) {
  Transaction open = client().BeginWrite();
  ASSERT_OK(open.Execute(InsertTag("first")));
  ASSERT_OK(open.Execute(Sql("UPDATE item SET body = x'5ec2e7'")));
  ASSERT_OK(open.Savepoint("no statement"));
  const ReportRow idle = AwaitActivity({{"state", "idle"}, {"writer", "holds"}});
  EXPECT_EQ(idle["method"], "DatabaseService.Transact");
  EXPECT_EQ(idle["sql"], "UPDATE item SET body = ?");
  EXPECT_EQ(idle["caller"], absl::StrCat("monitoring_test[", getpid(), "]"));

  const absl::Status late = WriteThatTimesOut();
  EXPECT_THAT(late, FailsSaying(Code::kDeadlineExceeded, "(DatabaseService.Transact, idle, "));
  EXPECT_EQ(ToError(late).metadata().at("behind"), idle["id"].dump());

  // Only one transaction is in the writer's line, and the others wait beside it.
  std::vector<std::jthread> waiting;
  for (const char* sql : {"SELECT 1 AS a", "SELECT 1 AS b"}) {
    waiting.emplace_back(
        [this, sql] { EXPECT_THAT(client().BeginWrite().Execute(Sql(sql)), WasCancelled()); });
  }
  AwaitActivity({{"sql", "SELECT ? AS a"}, {"state", "waiting"}});
  AwaitActivity({{"sql", "SELECT ? AS b"}, {"state", "waiting"}});
  for (const ReportRow& row : Report({"activity"}) | std::views::reverse) {
    if (row["state"] == "waiting" && row["method"] == idle["method"]) Cancel(row);
  }
  waiting.clear();

  Cancel(idle);
  EXPECT_THAT(open.Commit(), WasCancelled());
  EXPECT_EQ(Tags(), Lines{});
}

TEST_F(ActivityTest, AStreamThatIsNotReadCanBeCancelled) {
  RowStream rows = client().Query(Sql(Counting("SELECT zeroblob(10000) FROM n")));
  ASSERT_NE(rows.Next(), nullptr);
  const ReportRow stalled = AwaitActivity({{"method", "DatabaseService.Query"}, {"state", "idle"}});
  EXPECT_EQ(stalled["writer"], "");
  EXPECT_THAT(stalled["sql"].get<std::string>(), HasSubstr("SELECT zeroblob(?) FROM n"));
  Cancel(stalled);
  AwaitEnd(stalled);
  while (rows.Next() != nullptr) {
  }
  EXPECT_THAT(rows.status(), WasCancelled());
}

TEST_F(ActivityTest, AnswersWhileEveryPlaceIsTaken) {
  RestartPatient({"--readers", "1", "--max-snapshots", "1", "--max-calls", "4"});
  Client unary({.address = daemon.address(), .use_pipeline = false});
  std::vector<std::jthread> callers;
  const auto start = [&](const std::string& sql) {
    callers.emplace_back([&unary, sql] {
      EXPECT_THAT(unary.Execute(Sql(sql), {.timeout = absl::Minutes(1)}), WasCancelled());
    });
  };
  start(EndlessInsert());
  for (int i = 0; i < 3; ++i) start(Counting("SELECT max(x) FROM n"));
  while (Report({"activity"}).size() < 4 && !HasFailure()) {
  }
  AwaitActivity({{"state", "waiting"}, {"writer", ""}});
  EXPECT_THAT(Inkwell({"status"}).err, HasSubstr("TOO_MANY_CALLS"));
  EXPECT_EQ(Inkwell({"top"}).exit_code, 0);
  const ReportRows all = Report({"activity"});
  EXPECT_EQ(all.size(), 4);
  for (const ReportRow& activity : all) Cancel(activity);
  callers.clear();
  EXPECT_EQ(Tags(), Lines{});
}

TEST_F(ActivityTest, NamesAnotherProcessThatHasTheLock) {
  Outsider outsider(daemon.database());
  outsider.Rows("BEGIN IMMEDIATE");
  const auto patient = StartSql("INSERT INTO item(tag) VALUES ('patient')");
  AwaitActivity({{"caller", "another process"}, {"writer", "holds"}});
  EXPECT_THAT(WriteThatTimesOut(),
              FailsSaying(Code::kDeadlineExceeded, "behind another process's lock"));
  Cancel(AwaitActivity({{"state", "waiting"}, {"method", "DatabaseService.Execute"}}));
  EXPECT_THAT(patient->Wait().err, HasSubstr("CANCELLED_BY_OPERATOR"));
  outsider.Rows("ROLLBACK");
  ASSERT_OK(client().Execute(InsertTag("next")));
  EXPECT_THAT(Report({"activity"}), testing::IsEmpty());
}

TEST_F(ActivityTest, ShowsNoLiteralOfAnyStatementAndNamesTemplatesAndEntities) {
  Transaction gate = client().BeginWrite();
  ASSERT_OK(gate.Begin());
  RawPipeline pipeline(daemon);
  pipeline.Send(
      ExecuteCall(Request(Sql("DELETE FROM item -- it's"), Sql("SELECT 'unclosed"),
                          Sql("SELECT 'a\nsecret' AS \"\x1b[2J\""), FromTemplate("it's.2"),
                          AsStatement(EntityAt("runs", "secret")))));
  pipeline.Send(
      ExecuteCall(Sql("DELETE FROM item WHERE tag = '" + std::string(100'000, 's') + "'")));
  v1::Call deletion;
  deletion.mutable_delete_entity()->set_entity_name("runs");
  pipeline.Send(deletion);
  pipeline.AwaitArrival();
  const auto list = client().ListActivity();
  ASSERT_OK(list);
  std::set<std::string> shown;
  for (const v1::Activity& activity : list->activities()) {
    shown.insert(activity.method() + ": " + activity.sql());
  }
  EXPECT_THAT(shown, testing::UnorderedElementsAre(
                         "DatabaseService.Transact: ",
                         "DatabaseService.Execute: DELETE FROM item; SELECT ?; "
                         "SELECT ? AS \"\\u001b[2J\"; template it's.2; entity runs",
                         "DatabaseService.Execute: DELETE FROM item WHERE tag = ?",
                         "EntityService.DeleteEntity: entity runs"));
}

TEST_F(ActivityTest, ACallerIsItsTokenOrElseItsProgramWhateverThatIsCalled) {
  const std::string tokens = daemon.directory().File("tokens");
  const Outcome made = RunCommand(
      {{kCommandProgram, "token", "create", "ingest", "--role", "write", "--token-file", tokens}});
  ASSERT_EQ(made.exit_code, 0) << made.err;
  RestartPatient({"--token-file", tokens});
  Client ingest({.address = daemon.address(), .token = made.out.substr(0, made.out.size() - 1)});
  Transaction open = ingest.BeginWrite();
  ASSERT_OK(open.Begin());
  EXPECT_EQ(AwaitActivity({{"state", "idle"}})["caller"], "ingest");

  const std::string renamed = daemon.directory().File("caf\xe9\x1b");
  std::filesystem::create_symlink(std::filesystem::absolute(kCommandProgram), renamed);
  const auto odd = StartSql("DELETE FROM item", renamed);
  EXPECT_EQ(AwaitActivity({{"sql", "DELETE FROM item"}})["caller"],
            absl::StrCat("caf\\xe9\\x1b[", odd->pid(), "]"));
}

TEST_F(ActivityTest, AnIdThatWasNotShownCancelsNothing) {
  Transaction open = client().BeginWrite();
  ASSERT_OK(open.Execute(InsertTag("kept")));
  for (const char* id : {"0", "1", "18446744073709551615"}) {
    const Outcome unknown = Inkwell({"cancel", id});
    EXPECT_EQ(unknown.exit_code, 1);
    EXPECT_THAT(unknown.err, HasSubstr(absl::StrCat("UNKNOWN_ACTIVITY: nothing with the id ", id)));
  }
  for (const char* id : {"-1", "1x", ""}) EXPECT_EQ(Inkwell({"cancel", id}).exit_code, 2) << id;
  const ReportRow ended = AwaitActivity({{"state", "idle"}});
  ASSERT_OK(open.Commit());
  EXPECT_THAT(client().CancelActivity(ended["id"]), Fails(Code::kNotFound, "UNKNOWN_ACTIVITY"));
  EXPECT_EQ(Tags(), Lines{"kept"});
}

TEST_F(ActivityTest, CancelledUpkeepRunsAgainInItsTime) {
  RestartPatient({"--idempotency-key-lifetime", "1s"});
  v1::ExecuteRequest keyed = Request(Sql("DELETE FROM item"));
  keyed.set_idempotency_key("k");
  Transaction gate = client().BeginWrite();
  ASSERT_OK(gate.Begin());
  const ReportRow upkeep = {{"method", "removing expired idempotency keys"}, {"caller", ""}};
  const ReportRow first = AwaitActivity(upkeep);
  Cancel(first);
  AwaitEnd(first);
  EXPECT_NE(AwaitActivity(upkeep)["id"], first["id"]);
  gate.Rollback();
  ASSERT_OK(client().Execute(keyed));
  while (Rows("SELECT count(*) FROM __inkwell_idempotency") != Lines{"0"} && !HasFailure()) {
  }
}

}  // namespace
}  // namespace inkwell::test

// What is left after SIGTERM and after SIGKILL.
#include <atomic>
#include <csignal>
#include <ranges>
#include <thread>

#include "inkwell/v1/outbox.grpc.pb.h"
#include "tests/support/fixture.h"
#include "tests/support/outsider.h"
#include "tests/support/raw_calls.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class StoppingTest : public DaemonTest {
 protected:
  // Writes from many callers until the daemon, sent `signal` in the midst, is gone. Each request
  // puts one tag in `item` and in `twin`. Returns the tags that were acknowledged.
  Lines WriteUntilSignalled(int signal, int round) {
    constexpr int kCallers = 12;
    std::atomic<int> until_signal = 150 + 70 * round;
    std::vector<Lines> acknowledged(kCallers);
    const auto write = [&](int caller) {
      Client own(
          {.address = daemon.address(), .wait_for_daemon = false, .use_pipeline = caller % 3 == 0});
      for (int i = 0;; ++i) {
        const std::string tag = absl::StrCat(round, "-", caller, "-", i);
        const v1::Statement twin = Sql("INSERT INTO twin VALUES (?1, zeroblob(3000))", tag);
        const bool ok = caller % 6 == 1 ? own.BeginWrite().Commit({InsertTag(tag), twin}).ok()
                                        : own.Execute(Request(InsertTag(tag), twin)).ok();
        if (!ok) return;
        acknowledged[caller].push_back(tag);
        if (--until_signal == 0) daemon.process().Signal(signal);
      }
    };
    {
      std::array<std::jthread, kCallers> callers;
      for (int i = 0; i < kCallers; ++i) callers[i] = std::jthread(write, i);
    }
    EXPECT_LE(until_signal, 0) << "the writes failed before the signal";
    return acknowledged | std::views::join | std::ranges::to<Lines>();
  }

  void ExpectWholeRequestsIncluding(Lines acknowledged) {
    const Lines stored = Rows("SELECT tag FROM item ORDER BY tag");
    std::ranges::sort(acknowledged);
    EXPECT_TRUE(std::ranges::includes(stored, acknowledged));
    EXPECT_EQ(Rows("SELECT tag FROM twin ORDER BY tag"), stored);
    EXPECT_THAT(Outsider(daemon.database()).Rows("PRAGMA integrity_check"), ElementsAre("ok"));
  }
};

TEST_F(StoppingTest, AKillLosesNoAcknowledgedWriteAndLeavesNoHalfRequest) {
  Must("CREATE TABLE twin(tag, padding)");
  Lines acknowledged;
  for (int round = 0; round < 4; ++round) {
    acknowledged.append_range(WriteUntilSignalled(SIGKILL, round));
    Restart({"--max-wal-size", "1MiB"});  // So that later kills meet checkpoints.
    ExpectWholeRequestsIncluding(acknowledged);
  }
}

TEST_F(StoppingTest, SigtermUnderLoadExitsCleanly) {
  Must("CREATE TABLE twin(tag, padding)");
  const Lines acknowledged = WriteUntilSignalled(SIGTERM, 0);
  EXPECT_EQ(daemon.process().Wait().exit_code, 0) << daemon.log();
  EXPECT_FALSE(std::filesystem::exists(daemon.socket()));
  Restart();
  ExpectWholeRequestsIncluding(acknowledged);
}

TEST_F(StoppingTest, SigtermFinishesOrFailsEverythingThatIsOpen) {
  // No time limit may do the work of the shutdown.
  Restart({"--write-idle-timeout", "600s", "--write-contended-timeout", "600s",
           "--write-total-timeout", "600s", "--read-idle-timeout", "600s"});
  Must("CREATE TABLE filler AS SELECT zeroblob(30000000)");
  const auto backup = client().Backup();
  v1::BackupResponse part;
  ASSERT_TRUE(backup->Read(part));
  grpc::ClientContext subscribing;
  const auto subscriber = v1::OutboxService::NewStub(Connect(daemon))->Subscribe(&subscribing, {});
  v1::SubscribeResponse page;
  ASSERT_TRUE(subscriber->Read(&page));
  Transaction idle = client().BeginWrite();
  ASSERT_OK(idle.Execute(InsertTag("uncommitted")));
  Transaction snapshot = client().BeginRead();
  ASSERT_OK(snapshot.Begin());
  RowStream stalled = client().Query(Sql(Counting("SELECT zeroblob(65536) FROM n")));
  ASSERT_NE(stalled.Next(), nullptr);
  RawPipeline pipeline(daemon);
  const Lines queued = {"a", "b", "c"};
  for (const std::string& tag : queued) pipeline.Send(ExecuteCall(InsertTag(tag)));
  const uint64_t endless =
      pipeline.Send(ExecuteCall(ReadRequest(Sql(Counting("SELECT count(*) FROM n"))), 600'000));
  pipeline.AwaitArrival();

  daemon.process().Signal(SIGTERM);
  for (uint64_t id = 1; id <= queued.size(); ++id) EXPECT_OK(pipeline.Await(id));
  EXPECT_THAT(pipeline.Await(endless), Fails(Code::kUnavailable));
  EXPECT_EQ(daemon.process().Wait().exit_code, 0) << daemon.log();
  EXPECT_FALSE(idle.Commit().ok());
  EXPECT_FALSE(snapshot.Execute(Sql("SELECT 1")).ok());
  while (stalled.Next() != nullptr) continue;
  EXPECT_THAT(stalled.status(), Fails(Code::kUnavailable));
  EXPECT_FALSE(subscriber->Read(&page));
  EXPECT_THAT(FromGrpcStatus(subscriber->Finish()), Fails(Code::kUnavailable, "SHUTTING_DOWN"));
  while (backup->Read(part)) EXPECT_EQ(part.sha256(), "");
  EXPECT_THAT(backup->status(), Fails(Code::kUnavailable));
  EXPECT_EQ(Outsider(daemon.database()).Rows("SELECT tag FROM item ORDER BY id"), queued);
}

TEST_F(StoppingTest, AWriteThatWaitsAtSigtermLandsInTheGracePeriod) {
  Outsider outsider(daemon.database());
  outsider.Rows("BEGIN IMMEDIATE");
  RawPipeline pipeline(daemon);
  const uint64_t waiting = pipeline.Send(ExecuteCall(InsertTag("a")));
  pipeline.AwaitArrival();
  RawPipeline bystander(daemon);
  const uint64_t brief =
      bystander.Send(ExecuteCall(ReadRequest(Sql(Counting("SELECT count(*) FROM n"))), 300));
  bystander.AwaitArrival();

  daemon.process().Signal(SIGTERM);
  // A running read is left to reach its own deadline, and only then does its stream end.
  EXPECT_THAT(bystander.Await(brief), Fails(Code::kDeadlineExceeded, "TIMED_OUT"));
  EXPECT_THAT(bystander.Await(/*id=*/0), Fails(Code::kUnavailable, "SHUTTING_DOWN"));
  outsider.Rows("COMMIT");
  EXPECT_OK(pipeline.Await(waiting));
  EXPECT_EQ(daemon.process().Wait().exit_code, 0) << daemon.log();
  EXPECT_THAT(outsider.Rows("SELECT tag FROM item"), ElementsAre("a"));
}

TEST_F(StoppingTest, SigtermEndsAWaitForAnOutsideLock) {
  Outsider outsider(daemon.database());
  outsider.Rows("BEGIN IMMEDIATE");
  RawPipeline pipeline(daemon);
  const uint64_t waiting = pipeline.Send(ExecuteCall(InsertTag("a"), 600'000));
  pipeline.AwaitArrival();
  daemon.process().Signal(SIGTERM);
  EXPECT_THAT(pipeline.Await(waiting), Fails(Code::kUnavailable, "SHUTTING_DOWN"));
  EXPECT_EQ(daemon.process().Wait().exit_code, 0) << daemon.log();
  EXPECT_THAT(outsider.Rows("COMMIT; SELECT * FROM item"), IsEmpty());
}

}  // namespace
}  // namespace inkwell::test

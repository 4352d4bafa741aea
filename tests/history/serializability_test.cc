// Concurrent callers of the real daemon, whose history must be that of one serial order.
#include <deque>
#include <thread>

#include "tests/history/cells.h"
#include "tests/history/recording_caller.h"

namespace inkwell::test {
namespace {

using SerializabilityTest = DaemonTest;

TEST_F(SerializabilityTest, OneSerialOrderInRealTimeExplainsEveryAnswer) {
  constexpr int kCallers = 12;
  const int64_t wanted = QuickOrLong(8000, 1'000'000);
  Outsider outsider(daemon.database());
  ASSERT_OK(outsider.Run(CellSchema()));
  Recording recording(wanted + kCallers * RecordingCaller::kMostOperationsPerAction + 1);
  const ClientOptions options{.address = daemon.address(), .timeout = absl::Minutes(2)};
  Client pipelined[] = {Client(options), Client(options), Client(options)};
  std::deque<RecordingCaller> callers;
  std::vector<std::jthread> threads;
  for (int i = 0; i < kCallers; ++i) {
    callers.emplace_back(daemon, pipelined[i % std::size(pipelined)], recording, i);
    threads.emplace_back([&, &caller = callers.back()] {
      while (recording.next_id < wanted && !HasFailure()) caller.Act();
    });
  }
  threads.clear();
  ASSERT_EQ(daemon.Stop(), 0) << daemon.log();  // No cancelled write can land after this.
  callers.front().ReadFromOutside();

  std::vector<int64_t> log;
  for (const std::string& id : outsider.Rows("SELECT operation FROM log ORDER BY version")) {
    log.push_back(std::stoll(id));
  }
  recording.operations.resize(recording.next_id);
  EXPECT_OK(CheckHistory(recording.operations, log));
  EXPECT_EQ(outsider.Rows("SELECT * FROM parent UNION ALL SELECT * FROM child"), Lines{"0"});
  EXPECT_EQ(outsider.Rows("PRAGMA integrity_check"), Lines{"ok"});

  const auto count = [&](Fate fate) {
    return std::ranges::count(recording.operations, fate, &Operation::fate);
  };
  const std::pair<const char*, int64_t> counts[] = {
      {"operations", recording.next_id},
      {"reads", count(Fate::kRead)},
      {"acknowledged writes", count(Fate::kCommitted)},
      {"refused or rolled-back writes", count(Fate::kRefused)},
      {"writes of unknown outcome", count(Fate::kUnknown)},
      {"cancelled or timed-out operations", recording.cut_short},
      {"writes from outside", recording.outside_writes},
  };
  for (const auto& [what, number] : counts) {
    ReportCount(what, number);
    EXPECT_GT(number, 0) << what;
  }
  ReportCount("unknown writes that were applied", std::ssize(log) - count(Fate::kCommitted));
}

}  // namespace
}  // namespace inkwell::test

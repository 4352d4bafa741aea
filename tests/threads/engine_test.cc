// Every thread of the engine at once, mainly for TSan to watch.
#include <gtest/gtest.h>

#include <functional>
#include <future>
#include <mutex>
#include <random>
#include <thread>
#include <vector>

#include "storage/engine/engine.h"
#include "tests/support/temp_directory.h"
#include "tests/support/trial.h"

namespace inkwell::test {
namespace {

using storage::Connection;
using storage::Engine;
using storage::Session;
using Work = std::function<absl::Status(Connection&)>;

class Task final : public storage::Job {
 public:
  explicit Task(Work work) : work_(std::move(work)) {}

  absl::Status Await() { return outcome_.get(); }

 private:
  absl::Status Run(Connection& connection) override { return work_(connection); }
  void Finish(absl::Status status) override {
    std::promise<absl::Status>(std::move(finished_)).set_value(std::move(status));
  }

  Work work_;
  std::promise<absl::Status> finished_;
  std::future<absl::Status> outcome_ = finished_.get_future();
};

// A session that does its work in each of two steps.
class TwoSteps final : public Session::Owner {
 public:
  explicit TwoSteps(Work work) : work_(std::move(work)) {}

  absl::Status Run(Engine& engine, Engine::Side side) {
    const std::unique_ptr<Session> session = engine.Begin(side, *this, {});
    Await(paused_);
    session->Step();
    Await(ended_);
    return status_;
  }

 private:
  absl::StatusOr<Session::Then> RunStep(Connection& connection) override {
    ABSL_RETURN_IF_ERROR(work_(connection));
    return ++steps_ < 2 ? Session::Then::kContinue : Session::Then::kCommit;
  }
  void StepDone() override {
    const absl::MutexLock lock(mutex_);
    paused_ = true;
  }
  void SessionEnded(absl::Status status) override {
    const absl::MutexLock lock(mutex_);
    status_ = std::move(status);
    paused_ = ended_ = true;
  }
  void Await(const bool& event) { const absl::MutexLock lock(mutex_, absl::Condition(&event)); }

  Work work_;
  int steps_ = 0;
  absl::Mutex mutex_;
  bool paused_ = false;
  bool ended_ = false;
  absl::Status status_;
};

absl::Status AddPair(Connection& connection) {
  ABSL_RETURN_IF_ERROR(connection.Run("INSERT INTO entry VALUES (1, zeroblob(8000))").status());
  return connection.Run("INSERT INTO entry VALUES (-1, NULL)").status();
}

absl::Status AddHalfAndFail(Connection& connection) {
  ABSL_RETURN_IF_ERROR(connection.Run("INSERT INTO entry VALUES (1, NULL)").status());
  return absl::AbortedError("on purpose");
}

absl::Status CheckBalance(Connection& connection) {
  ABSL_ASSIGN_OR_RETURN(const std::string sum,
                        connection.QueryText("SELECT total(amount) FROM entry"));
  EXPECT_EQ(sum, "0.0");
  return absl::OkStatus();
}

class BusyEngineTest : public testing::Test {
 protected:
  static constexpr int kCallers = 6;

  void SetUp() override {
    Reopen();
    const auto create = [](Connection& connection) {
      return connection.Run("CREATE TABLE entry(amount, padding)").status();
    };
    ASSERT_EQ(Do(Engine::Side::kWrite, create), absl::OkStatus());
    engine->AddChore("check", storage::kTick, [](Connection& connection) -> absl::StatusOr<bool> {
      ABSL_RETURN_IF_ERROR(CheckBalance(connection));
      return false;
    });
  }

  void Reopen() {
    engine.reset();
    // The small WAL brings checkpoints, and evictions of readers.
    engine =
        Engine::Open(directory_.path() / "busy.db", {.durability = storage::Durability::kNormal,
                                                     .readers = 2,
                                                     .max_wal_size = storage::kMiB})
            .value();
  }

  absl::Status Do(Engine::Side side, Work work, storage::Deadline deadline = {}) {
    Task task(std::move(work));
    task.deadline = deadline;
    engine->Submit(side, &task);
    return task.Await();
  }

  // Gives the number of pairs that were acknowledged.
  int DoAnything(std::mt19937& random, storage::QuickReader& quick) {
    using enum Engine::Side;
    switch (random() % 9) {
      case 0:
        return TwoSteps(AddPair).Run(*engine, kWrite).ok() ? 2 : 0;
      case 1:
        TwoSteps(CheckBalance).Run(*engine, kRead).IgnoreError();
        return 0;
      case 2:
        Do(kRead, CheckBalance).IgnoreError();
        return 0;
      case 3: {
        const storage::QuickReader::Scope snapshot(quick);
        std::ignore = quick.TryRead(CheckBalance);
        return 0;
      }
      case 4:
        EXPECT_FALSE(Do(kWrite, AddHalfAndFail).ok());
        return 0;
      case 5:
        std::ignore = engine->GetStatistics();
        engine->ReconsiderReads();
        return 0;
      case 6: {
        const auto soon = storage::Clock::now() + std::chrono::microseconds(random() % 2000);
        return Do(kWrite, AddPair, {.time = soon}).ok() ? 1 : 0;
      }
      default:
        return engine->CheckRoom(kWrite, 1).ok() && Do(kWrite, AddPair).ok() ? 1 : 0;
    }
  }

  // Each caller goes on until `enough` pairs are acknowledged in all, and for a few rounds more.
  void RunCallers(int enough, const std::function<void()>& then) {
    std::vector<std::jthread> callers;
    callers.reserve(kCallers);
    for (int caller = 0; caller < kCallers; ++caller) {
      callers.emplace_back(
          [&, seed = TrialSeed() + caller, quick = engine->NewQuickReader(storage::kMiB).value()] {
            std::mt19937 random(seed);
            // Relaxed, so that counting does not order the callers and hide a race.
            const auto step = [&] {
              const int added = DoAnything(random, *quick);
              return pairs.fetch_add(added, std::memory_order_relaxed) + added;
            };
            while (step() < enough) {
            }
            then();
            for (int round = 0; round < 20; ++round) step();
          });
    }
  }

  void ExpectOnlyAcknowledgedPairs() {
    Reopen();
    std::string rows;
    const auto count = [&](Connection& connection) {
      ABSL_ASSIGN_OR_RETURN(rows, connection.QueryText("SELECT count(*) FROM entry"));
      return CheckBalance(connection);
    };
    ASSERT_EQ(Do(Engine::Side::kRead, count), absl::OkStatus());
    EXPECT_EQ(rows, absl::StrCat(2 * pairs.load()));
  }

 private:
  TempDirectory directory_;

 protected:
  std::unique_ptr<Engine> engine;
  std::atomic<int> pairs = 0;
};

TEST_F(BusyEngineTest, ReadersSeeWholeWritesAndTheFileHoldsThoseAcknowledged) {
  RunCallers(600, [] {});
  ExpectOnlyAcknowledgedPairs();
}

TEST_F(BusyEngineTest, DrainingAnswersEveryCallerTruthfully) {
  std::once_flag once;
  RunCallers(100, [&] { std::call_once(once, [&] { engine->Drain(storage::kTick); }); });
  ExpectOnlyAcknowledgedPairs();
}

}  // namespace
}  // namespace inkwell::test

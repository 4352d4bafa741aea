#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cerrno>
#include <span>

#include "tests/faults/machine.h"
#include "tests/faults/rig.h"
#include "tests/support/trial.h"

namespace inkwell::test {
namespace {

using storage::kDiskFull;
using storage::kIoError;
using storage::kOutOfMemory;
using storage::kWriterHalted;

// A fault, and the errors that docs/reference/errors.md allows for it.
struct Hazard {
  std::string name;
  Fault fault;
  std::vector<ErrorKind> errors;
  size_t quick_stride;  // The mean distance between the points that are tried.
  size_t long_stride = 1;
};

void PrintTo(const Hazard& hazard, std::ostream* out) { *out << hazard.name; }

// What an engine that is killed before a step leaves.
struct Scene {
  Disk disk;
  Ledger ledger;
};

class FaultTest : public testing::Test {
 protected:
  void Rehearse(Script script, size_t steps) {
    script_ = std::move(script);
    scenes_.clear();
    Rig rig(options_);
    ASSERT_EQ(rig.Open(), absl::OkStatus());
    for (const Step& step : std::span(script_).first(steps)) {
      scenes_.push_back({rig.disk(), rig.ledger()});
      ASSERT_THAT(rig.Run(step), testing::IsEmpty()) << step.name;
    }
    scenes_.push_back({rig.disk(), rig.ledger()});
  }
  void RehearseMixedScript() {
    Script script = MixedScript(1, random_);
    const size_t steps = script.size() - 1;
    Rehearse(std::move(script), steps);
  }

  // Runs the steps from `first` to `end` under the hazard, or until one fails. Says whether the
  // fault struck.
  absl::StatusOr<bool> Try(const Hazard& hazard, size_t passes, size_t first, size_t end) {
    Rig rig(options_, scenes_[first].disk, scenes_[first].ledger);
    ABSL_RETURN_IF_ERROR(rig.Open());
    Fault fault = hazard.fault;
    fault.passes = passes;
    fault.arrives |= Below(2, random_) == 0;
    machine::Inject(fault);
    std::vector<absl::Status> errors;
    size_t next = first;
    while (next < end && errors.empty()) errors = rig.Run(script_[next++]);
    const bool restarted = std::ranges::contains(std::span(script_).subspan(first, next - first),
                                                 Step::Kind::kRestart, &Step::kind);
    if (!machine::Heal()) return errors.empty() ? absl::StatusOr<bool>(false) : errors[0];

    for (const absl::Status& error : errors) {
      ++answers_[ToError(error).reason()];
      const auto is_error = [&](const ErrorKind& kind) { return kind.Is(error); };
      if (std::ranges::none_of(hazard.errors, is_error)) {
        return absl::InternalError("not the documented status: " + error.ToString());
      }
    }
    if (rig.is_open()) {
      ABSL_RETURN_IF_ERROR(WithContext(AuditUnlessASharedSyncFailed(rig), "after the fault"));
    }
    ABSL_RETURN_IF_ERROR(WithContext(AuditCrashes(rig), "after the fault"));
    if (fault.calls == Fault::kSync) {
      // The engine that met it may be gone already.
      if (!restarted) {
        ABSL_RETURN_IF_ERROR(CheckHalted(rig));
      }
      rig.Close();
      machine::Heal();
    }
    if (!rig.is_open()) {
      ABSL_RETURN_IF_ERROR(rig.Open());
    }
    ABSL_RETURN_IF_ERROR(rig.RetryFailures());
    if (errors = rig.Run(script_.back()); !errors.empty()) return errors[0];
    ABSL_RETURN_IF_ERROR(WithContext(rig.AuditLive(), "after the recovery"));
    ABSL_RETURN_IF_ERROR(WithContext(AuditPowerLoss(rig), "after the recovery"));
    return true;
  }

  // Moves the fault on until the steps end before it.
  void TryEachPoint(const Hazard& hazard, size_t stride, size_t first, size_t end) {
    for (size_t passes = Below(stride, random_);; passes += 1 + Below((2 * stride) - 1, random_)) {
      const absl::StatusOr<bool> struck = Try(hazard, passes, first, end);
      ASSERT_EQ(struck.status(), absl::OkStatus())
          << "from \"" << script_[first].name << "\", after " << passes << " calls, synchronous "
          << static_cast<int>(options_.durability);
      if (!*struck) return;
      ++points_;
    }
  }

  void TearDown() override {
    ReportCount("fault points", points_);
    for (const auto& [reason, count] : answers_) ReportCount("answered " + reason, count);
  }

  Random random_{TrialSeed()};
  RigOptions options_;
  Script script_;
  size_t points_ = 0;
  std::map<std::string, size_t> answers_;

 private:
  // Readers can see the commits that such a sync has lost, so they are refused.
  static absl::Status AuditUnlessASharedSyncFailed(Rig& rig) {
    const absl::Status status = rig.AuditLive();
    const bool refused = kIoError.Is(status) && status.message().contains("had become visible");
    return refused ? absl::OkStatus() : status;
  }

  absl::Status AuditPowerLoss(Rig& rig) {
    ABSL_ASSIGN_OR_RETURN(const Marks marks, RecoverFromPowerLoss(rig.disk(), random_));
    return WithContext(Audit(marks, rig.ledger(), PromiseOf(options_)), "and a power failure");
  }

  // Recovery reads the whole WAL, so it may find a commit that the running engine does not show.
  absl::Status AuditCrashes(Rig& rig) {
    if (Below(3, random_) == 0) return AuditPowerLoss(rig);
    ABSL_ASSIGN_OR_RETURN(const Marks marks, RecoverFromKill(rig.disk()));
    return WithContext(Audit(marks, rig.ledger(), Promise::kAcknowledged), "and a kill");
  }

  absl::Status CheckHalted(Rig& rig) {
    rig.RunAside(CheckpointRequest()).IgnoreError();  // It waits for one in the background.
    const absl::Status status = rig.RunAside(script_.back().requests[0]);
    if (kWriterHalted.Is(status) && rig.halted()) return AuditUnlessASharedSyncFailed(rig);
    return absl::InternalError("a write after a failed sync got " + status.ToString());
  }

  std::vector<Scene> scenes_;
};

constexpr size_t kLasting = Fault::kUntilHealed;

Hazard FailedSync() {
  return {"FailedSync", {Fault::kSync, EIO}, {kIoError, kOutcomeUnknown, kWriterHalted}, 4};
}

// SQLite allocates both before and after the write that completes a commit, with the same error.
std::vector<ErrorKind> WithoutMemory() { return {kOutOfMemory, kOutcomeUnknown}; }

class EachPointTest : public FaultTest, public testing::WithParamInterface<Hazard> {};

INSTANTIATE_TEST_SUITE_P(
    , EachPointTest,
    testing::Values(
        Hazard{"FailedRead", {Fault::kRead, EIO}, {kIoError}, 90},
        Hazard{"FailedWrite", {Fault::kWrite, EIO}, {kIoError}, 90},
        Hazard{"FailedTruncation", {Fault::kTruncate, EIO}, {kIoError}, 3},
        Hazard{"FailedSharedMemory", {Fault::kSharedMemory, EIO}, {kIoError}, 5}, FailedSync(),
        Hazard{"BrokenDisk",
               {Fault::kRead | Fault::kWrite | Fault::kTruncate, EIO, kLasting},
               {kIoError, kOutcomeUnknown},
               200,
               2},
        Hazard{"DiskFullForAMoment", {Fault::kWrite, ENOSPC}, {kDiskFull}, 120},
        Hazard{"DiskFullUntilFreed", {Fault::kWrite, ENOSPC, kLasting}, {kDiskFull}, 90},
        Hazard{"FailedAllocation", {Fault::kAllocation, ENOMEM}, WithoutMemory(), 3000, 10},
        Hazard{"FailedAllocations", {Fault::kAllocation, ENOMEM, 8}, WithoutMemory(), 3000, 20}),
    testing::PrintToStringParamName());

TEST_P(EachPointTest, AnswersAreTrueAndTheEngineRecovers) {
  const size_t stride = QuickOrLong(GetParam().quick_stride, GetParam().long_stride);
  for (const auto durability : {storage::Durability::kFull, storage::Durability::kNormal}) {
    options_.durability = durability;
    ASSERT_NO_FATAL_FAILURE(RehearseMixedScript());
    // The quick form takes the whole script at once, which spares it a last run for each step.
    const size_t end = script_.size() - 1;
    const size_t steps = QuickOrLong<size_t>(end, 1);
    for (size_t first = 0; first < end; first += steps) {
      ASSERT_NO_FATAL_FAILURE(TryEachPoint(GetParam(), stride, first, first + steps));
    }
  }
  EXPECT_GT(points_, 0);
}

// A long run of writes, so that the fault also meets the checkpoints that nobody asked for.
TEST_F(FaultTest, NoFailedSyncIsForgotten) {
  for (const auto durability : {storage::Durability::kFull, storage::Durability::kNormal}) {
    options_.durability = durability;
    ASSERT_NO_FATAL_FAILURE(Rehearse(ScriptOfWrites(QuickOrLong(1, 4), random_), 2));
    ASSERT_NO_FATAL_FAILURE(TryEachPoint(FailedSync(), QuickOrLong(2, 1), 2, script_.size() - 1));
  }
  EXPECT_GT(points_, 0);
}

TEST_F(FaultTest, ACommitWhoseWriteFailedButArrivedIsNotFoundLater) {
  ASSERT_NO_FATAL_FAILURE(Rehearse(ScriptWithOneWrite(100), 2));
  const Hazard hazard{.fault = {.calls = Fault::kWrite, .error = EIO, .arrives = true},
                      .errors = {kIoError}};
  for (int crashes = 0; crashes < 4; ++crashes) {
    ASSERT_NO_FATAL_FAILURE(TryEachPoint(hazard, 1, 2, 3));
  }
  EXPECT_GE(answers_["IO_ERROR"], 4);
}

TEST(FailedAllocationTest, ANumberReadAsTextIsNeverEmpty) {
  machine::Install();
  const storage::Settings settings;
  for (size_t passes = 0;; ++passes) {
    const auto connection = storage::Connection::OpenScratch(settings);
    ASSERT_EQ(connection.status(), absl::OkStatus());
    machine::Inject({.calls = Fault::kAllocation, .passes = passes});
    const absl::StatusOr<std::string> text = (*connection)->QueryText("SELECT 42");
    const bool struck = machine::Heal();
    if (struck && kOutOfMemory.Is(text.status())) continue;
    ASSERT_EQ(text, absl::StatusOr<std::string>("42")) << "after " << passes << " allocations";
    if (!struck) break;
  }
}

// SQLite adds a commit to the WAL's index after it has synced it, and every 16 MiB that must grow.
TEST_F(FaultTest, ACommitThatMissesTheIndexIsUnknownAndWritesGoOn) {
  options_ = {.max_wal_size = 256 * storage::kMiB, .writer_cache_pages = 10000};
  ASSERT_NO_FATAL_FAILURE(Rehearse(ScriptWithOneWrite(17 * storage::kMiB), 2));
  const Hazard hazard{.fault = {Fault::kSharedMemory, ENOSPC}, .errors = {kOutcomeUnknown}};
  EXPECT_EQ(Try(hazard, 0, 2, 3), absl::StatusOr<bool>(true));
  EXPECT_EQ(answers_["OUTCOME_UNKNOWN"], 1);
}

}  // namespace
}  // namespace inkwell::test

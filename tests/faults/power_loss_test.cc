#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/faults/machine.h"
#include "tests/faults/rig.h"
#include "tests/support/trial.h"

namespace inkwell::test {
namespace {

constexpr size_t kRoomToExtendAhead = 6 * storage::kMiB;

using CutCheck =
    std::function<absl::Status(const RigOptions&, const Disk&, const Ledger&, size_t cut)>;

class PowerLossTest : public testing::Test {
 protected:
  // Records workloads, and checks their cuts until there have been `wanted`. The long form takes
  // every cut; the quick one takes a sample, in which those beside a sync weigh most.
  void CheckCuts(storage::Durability durability, size_t wanted, const CutCheck& check) {
    size_t cuts = 0;
    for (int round = 0; cuts < wanted || round < 2; ++round) {
      RigOptions options{
          .durability = durability, .sync_time = std::chrono::microseconds(500), .watched = true};
      if (round % 2 == 1) options.max_wal_size = kRoomToExtendAhead;
      const Script script = MixedScript(QuickOrLong(1, 2), random_);
      Ledger ledger;
      ASSERT_NO_FATAL_FAILURE(Record(options, script, ledger));
      const std::vector<DiskEvent> events = machine::EventsFrom(0);
      Disk disk;
      for (size_t cut = 1; cut <= events.size(); ++cut) {
        disk.Apply(events[cut - 1]);
        if (events[cut - 1].kind == DiskEvent::Kind::kOpen) continue;
        const bool beside_sync = events[cut - 1].kind == DiskEvent::Kind::kSync ||
                                 cut == events.size() || events[cut].kind == DiskEvent::Kind::kSync;
        if (!IsLongForm() && Below(beside_sync ? 4 : 80, random_) != 0) continue;
        ASSERT_EQ(check(options, disk, ledger, cut), absl::OkStatus())
            << "round " << round << ", cut " << cut << " of " << events.size();
        ++cuts;
      }
    }
    ReportCount("crash points", cuts);
  }

  void CheckPowerLoss(storage::Durability durability, size_t wanted) {
    CheckCuts(durability, wanted,
              [&](const auto& options, const Disk& disk, const Ledger& ledger,
                  size_t cut) -> absl::Status {
                ABSL_ASSIGN_OR_RETURN(const Marks marks, RecoverFromPowerLoss(disk, random_));
                return Audit(marks, ledger, PromiseOf(options), cut);
              });
  }

  static void Record(const RigOptions& options, const Script& script, Ledger& ledger) {
    Rig rig(options);
    ASSERT_EQ(rig.Open(), absl::OkStatus());
    for (const Step& step : script) ASSERT_THAT(rig.Run(step), testing::IsEmpty()) << step.name;
    ASSERT_EQ(rig.AuditLive(), absl::OkStatus());
    rig.Close();
    ledger = rig.ledger();
  }

  Random random_{TrialSeed()};
};

TEST_F(PowerLossTest, UnderFullEveryAcknowledgedWriteSurvivesAndNoneIsInPart) {
  CheckPowerLoss(storage::Durability::kFull, QuickOrLong(40, 7000));
}

TEST_F(PowerLossTest, UnderNormalAPrefixOfWholeWritesSurvives) {
  CheckPowerLoss(storage::Durability::kNormal, QuickOrLong(30, 3000));
}

// The truncation may be lost, and the writes that follow it then land in the old WAL.
TEST_F(PowerLossTest, AnEmptiedWalDoesNotComeBackInPart) {
  Script script = ScriptOfWrites(1, random_);
  script.insert(script.end() - 1, {"checkpoint", Step::Kind::kWrite, {CheckpointRequest()}});
  Ledger ledger;
  ASSERT_NO_FATAL_FAILURE(Record({.max_wal_size = kRoomToExtendAhead}, script, ledger));
  const std::vector<DiskEvent> events = machine::EventsFrom(0);
  Disk disk;
  size_t cut = 0;
  while (cut < ledger.back().sent_at || events.at(cut).kind != DiskEvent::Kind::kSync) {
    disk.Apply(events[cut++]);
  }
  for (int image = 0; image < QuickOrLong(100, 300); ++image) {
    const absl::StatusOr<Marks> marks = RecoverFromPowerLoss(disk, random_);
    ASSERT_EQ(marks.status(), absl::OkStatus());
    ASSERT_EQ(Audit(*marks, ledger, Promise::kAcknowledged, cut), absl::OkStatus());
  }
}

// A killed daemon leaves a commit in the kernel's cache, where the next one finds it.
TEST_F(PowerLossTest, WhatARestartedEngineHasShownOrReplayedSurvives) {
  const auto check = [&](const auto& options, const Disk& disk, const Ledger& ledger,
                         size_t cut) -> absl::Status {
    Rig restarted({.durability = options.durability, .max_wal_size = options.max_wal_size}, disk);
    ABSL_RETURN_IF_ERROR(restarted.Open());
    ABSL_ASSIGN_OR_RETURN(const Marks shown, restarted.Read());
    ABSL_RETURN_IF_ERROR(Audit(shown, ledger, Promise::kAcknowledged, cut));
    for (const Outcome& outcome : ledger) {
      const Request& request = *outcome.request;
      if (request.repeatable && outcome.answered_at > cut && shown.contains(request.witness)) {
        ABSL_RETURN_IF_ERROR(restarted.RunAside(request));
      }
    }
    ABSL_ASSIGN_OR_RETURN(const Marks kept, RecoverFromPowerLoss(restarted.disk(), random_));
    return kept == shown ? absl::OkStatus() : absl::InternalError("what was shown has changed");
  };
  CheckCuts(storage::Durability::kFull, QuickOrLong(30, 1000), check);
}

}  // namespace
}  // namespace inkwell::test

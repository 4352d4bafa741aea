#include "base/sha256.h"
#include "tests/support/outsider.h"
#include "tests/transitions/transition_fixture.h"

namespace inkwell::test {
namespace {

TEST_P(TransitionTest, ADamagedOrMissingReceiptIsNeverTakenForAbsence) {
  Outsider outsider(daemon.database());
  outsider.Rows("UPDATE __inkwell_transitions SET receipt = x''");
  EXPECT_THAT(via_.CommitTransition(opening_), Fails(Code::kDataLoss));
  EXPECT_THAT(via_.FindTransition("run", opening_.operation()), Fails(Code::kDataLoss));
  outsider.Rows("PRAGMA foreign_keys = OFF; DELETE FROM __inkwell_transitions");
  EXPECT_THAT(via_.FindCreation("run", opening_.operation()), Fails(Code::kDataLoss));
}

TEST_P(TransitionTest, NormalDurabilityIsEnough) {
  Restart({"--durability", "normal"});
  EXPECT_EQ(Decide(Update("close", "closed")), "COMMITTED");
}

TEST_P(TransitionTest, TheFingerprintsAreThoseOfTheManual) {
  const auto fingerprint = [](const std::string& parts) {
    return "inkwell-sha256-v1:" + Sha256Hex(parts);
  };
  Commit commit = Update("close", "closed");
  *commit.add_envelopes() = EnvelopeOf("e", "t", "p");
  commit.set_guarantee_demands("g");
  commit.set_evidence("ev");
  const v1::TransitionReceipt receipt = via_.CommitTransition(commit).value().receipt();
  const std::string intent = fingerprint("5:scope5:close6:run/v15:run-15:input");
  const std::string request =
      fingerprint("9:process-19:attempt-15:first4:main5:close1:082:" + intent);
  EXPECT_EQ(receipt.intent_fingerprint(), intent);
  EXPECT_EQ(receipt.request_fingerprint(), request);
  EXPECT_EQ(receipt.commit_fingerprint(),
            fingerprint(absl::StrCat("1:11:3", "2:id1:45:run-1", "5:state1:46:closed",
                                     "6:tenant1:41:a", "1:14:done", "82:", request, "1:1",
                                     "32:", opened_.entity().token(), "1:11:e1:t1:p", "1:g2:ev")));
}

}  // namespace
}  // namespace inkwell::test

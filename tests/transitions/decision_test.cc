// The five steps and both lookups.
#include <absl/time/clock.h>

#include "tests/support/raw_calls.h"
#include "tests/transitions/transition_fixture.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;

INSTANTIATE_TEST_SUITE_P(Pipelined, TransitionTest, testing::Bool());

constexpr char kRequestDiffers[] = "IDENTITY_CONFLICT identity.conflict /request";
constexpr char kIntentDiffers[] = "IDENTITY_CONFLICT identity.conflict /request/intentFingerprint";
constexpr char kCommitDiffers[] = "IDENTITY_CONFLICT identity.conflict /commit";
constexpr char kExists[] = "SUBJECT_STATE_CONFLICT subject.stateConflict /write/subjectCondition";
constexpr char kStale[] =
    "CONCURRENCY_CONFLICT concurrency.conflict /write/expectedConcurrencyToken";

std::vector<Change> OtherIntents() {
  return {[](Commit& c) { c.mutable_operation()->set_authority_scope("other"); },
          [](Commit& c) { c.mutable_operation()->set_definition("other"); },
          [](Commit& c) { c.mutable_operation()->set_input("other"); }};
}
std::vector<Change> OtherOutcomes() {
  return {[](Commit& c) { FieldsOf(c)["state"] = ToValue("other"); },
          [](Commit& c) { FieldsOf(c)["tenant"] = ToValue("other"); },
          [](Commit& c) { c.mutable_write()->mutable_entity()->set_version(9); },
          [](Commit& c) { c.set_result("other"); }};
}
std::vector<Change> OtherDetails() {
  return {[](Commit& c) { c.add_envelopes()->set_emission_id("other"); },
          [](Commit& c) { c.set_guarantee_demands("other"); },
          [](Commit& c) { c.set_evidence("other"); }};
}

Commit InAnotherAttempt(Commit commit) {
  commit.mutable_operation()->mutable_occurrence()->set_process_attempt_id("attempt-2");
  return commit;
}

TEST_P(TransitionTest, AReceiptHoldsTheCommitTheEntityAndTheTime) {
  Commit commit = Update("close", "closed");
  commit.set_evidence(std::string("\0\xff", 2));
  commit.add_envelopes()->set_emission_id("closed-1");
  const absl::Time before = absl::Now() - absl::Nanoseconds(100);  // A receipt has seven digits.
  const v1::TransitionReceipt receipt = via_.CommitTransition(commit).value().receipt();
  EXPECT_THAT(receipt.commit(), IsMessage(commit));
  EXPECT_THAT(receipt.entity(), IsMessage(Stored()));
  EXPECT_EQ(State(), "closed");
  absl::Time at;
  ASSERT_TRUE(absl::ParseTime(absl::RFC3339_full, receipt.committed_at(), &at, nullptr));
  EXPECT_GE(at, before);
  EXPECT_LE(at, absl::Now());
}

TEST_P(TransitionTest, EnvelopesNeverReachTheOutbox) {
  const v1::Envelope envelope = EnvelopeOf("shared", "closed", "");
  Commit commit = Update("close", "closed");
  *commit.add_envelopes() = envelope;
  ASSERT_EQ(Decide(commit), "COMMITTED");
  EXPECT_EQ(via_.ReadOutbox({}).value().entries_size(), 0);
  ASSERT_OK(via_.UpsertEntity("run", Emitting(Put(RunEntity("a", "run-2", "open")), {envelope})));
  EXPECT_EQ(via_.ReadOutbox({}).value().entries_size(), 1);
}

TEST_P(TransitionTest, AReplayGivesTheOriginalReceiptAfterLaterWritesAndACrash) {
  const Commit close = Update("close", "closed");
  const v1::TransitionReceipt closed = via_.CommitTransition(close).value().receipt();
  ASSERT_EQ(Decide(Update("archive", "archived")), "COMMITTED");
  const v1::Entity latest = Stored();
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(Decide(close), "REPLAYED");
    EXPECT_THAT(via_.CommitTransition(close).value().receipt(), IsMessage(closed));
    EXPECT_THAT(via_.CommitTransition(opening_).value().receipt(), IsMessage(opened_));
    EXPECT_THAT(Stored(), IsMessage(latest));
    daemon.Kill();
    Restart();
  }
}

TEST_P(TransitionTest, AnOccurrenceRefusesAnotherRequestAndAnotherCommit) {
  const Commit close = Update("close", "closed");
  ASSERT_EQ(Decide(close), "COMMITTED");
  for (const Change& change : OtherIntents()) {
    EXPECT_EQ(Decide(With(close, change)), kRequestDiffers);
  }
  std::vector<Change> changes = OtherOutcomes();
  changes.append_range(OtherDetails());
  changes.emplace_back([](Commit& c) { c.set_decision(Commit::DECISION_NO_CHANGE); });
  changes.emplace_back([&](Commit& c) { c.mutable_write()->set_expected_token(Stored().token()); });
  for (const Change& change : changes) EXPECT_EQ(Decide(With(close, change)), kCommitDiffers);
  EXPECT_EQ(State(), "closed");
}

TEST_P(TransitionTest, EachPartOfAnOccurrenceAndTheEntityTypeTellReceiptsApart) {
  using Part = void (*)(v1::Occurrence&);
  for (const Part change : std::initializer_list<Part>{
           [](v1::Occurrence&) {}, [](v1::Occurrence& o) { o.set_process_instance_id("other"); },
           [](v1::Occurrence& o) { o.set_process_attempt_id("other"); },
           [](v1::Occurrence& o) { o.set_activation("other"); },
           [](v1::Occurrence& o) { o.set_token("other"); },
           [](v1::Occurrence& o) { o.set_node("other"); },
           [](v1::Occurrence& o) { o.set_index(1); },
           [](v1::Occurrence& o) {
             o.set_token("maint");
             o.set_node("ick");
           }}) {
    Commit commit = Update("tick", "open");
    change(*commit.mutable_operation()->mutable_occurrence());
    EXPECT_EQ(Decide(commit), "COMMITTED") << commit.operation().DebugString();
  }
  Register("old_run");
  EXPECT_EQ(Decide(With(opening_, [](Commit& c) { c.set_entity_name("old_run"); })), "COMMITTED");
}

TEST_P(TransitionTest, AnotherAttemptAtACreationGetsTheEarlierReceipt) {
  ASSERT_EQ(Decide(Update("close", "closed")), "COMMITTED");
  const Commit again = InAnotherAttempt(opening_);
  for (const Change& change : OtherDetails()) {
    EXPECT_EQ(Decide(With(again, change)), "REPLAYED");
  }
  EXPECT_THAT(via_.CommitTransition(again).value().receipt(), IsMessage(opened_));
  EXPECT_EQ(Summary(via_.FindTransition("run", again.operation())), "NOT_FOUND");
  EXPECT_EQ(State(), "closed");
}

TEST_P(TransitionTest, ACreatedIdRefusesAnotherIntentAndAnotherOutcome) {
  const Commit again = InAnotherAttempt(opening_);
  for (const Change& change : OtherIntents()) {
    EXPECT_EQ(Decide(With(again, change)), kIntentDiffers);
  }
  for (const Change& change : OtherOutcomes()) {
    EXPECT_EQ(Decide(With(again, change)), kCommitDiffers);
  }
  EXPECT_THAT(Stored(), IsMessage(opened_.entity()));
}

TEST_P(TransitionTest, ADeletedSubjectIsNotCreatedAgain) {
  ASSERT_OK(via_.DeleteEntity(DeletionOf("run", "run-1", "a")));
  EXPECT_EQ(Decide(InAnotherAttempt(opening_)), "REPLAYED");
  EXPECT_EQ(Decide(Creation("reopen", "run-1")), kIntentDiffers);
  EXPECT_THAT(Rows("SELECT id FROM run"), ElementsAre());
}

TEST_P(TransitionTest, ACreationNeedsTheIdToBeAbsentFromEveryPartition) {
  const Commit creation = Creation("open-2", "run-2");
  for (const std::string_view tenant : {"b", "c", "a"}) {
    ASSERT_OK(via_.UpsertEntity("run", Put(RunEntity(tenant, "run-2", "open"))));
    EXPECT_EQ(Decide(creation), kExists);
  }
  EXPECT_EQ(Summary(via_.FindCreation("run", creation.operation())), "NOT_FOUND");
  EXPECT_EQ(Decide(Creation("open-2", "run-3")), "COMMITTED");
}

TEST_P(TransitionTest, AStaleTokenOrAnAbsentSubjectConflictsAndLeavesTheOccurrenceFree) {
  const Commit close = Update("close", "closed");
  EXPECT_EQ(Decide(With(close, [](Commit& c) { c.mutable_write()->set_expected_token("old"); })),
            kStale);
  EXPECT_EQ(Decide(With(close, [](Commit& c) { FieldsOf(c)["tenant"] = ToValue("b"); })), kStale);
  EXPECT_THAT(Rows("SELECT tenant, state FROM run"), ElementsAre("a|open"));
  EXPECT_EQ(Decide(close), "COMMITTED");
}

TEST_P(TransitionTest, EveryDecisionWritesTheEntity) {
  for (const auto decision :
       {Commit::DECISION_APPLIED, Commit::DECISION_NO_CHANGE, Commit::DECISION_ADMISSION_REJECTED,
        Commit::DECISION_DOMAIN_REJECTED}) {
    const std::string name(Commit::Decision_Name(decision));
    Commit commit = Update(name, name);
    commit.set_decision(decision);
    EXPECT_EQ(Decide(commit), "COMMITTED");
    EXPECT_EQ(State(), name);
    EXPECT_NE(Stored().token(), commit.write().expected_token());
  }
}

TEST_P(TransitionTest, TheLookupsCompareTheRequestAndTheIntent) {
  const v1::TransitionOperation again = InAnotherAttempt(opening_).operation();
  EXPECT_EQ(Summary(via_.FindTransition("run", opening_.operation())), "REPLAYED");
  EXPECT_THAT(via_.FindTransition("run", opening_.operation()).value().receipt(),
              IsMessage(opened_));
  EXPECT_EQ(Summary(via_.FindTransition("run", again)), "NOT_FOUND");
  EXPECT_EQ(Summary(via_.FindCreation("run", again)), "REPLAYED");
  v1::TransitionOperation intent = again;
  intent.clear_occurrence();
  EXPECT_THAT(via_.FindCreation("run", intent).value().receipt(), IsMessage(opened_));
  EXPECT_EQ(Summary(via_.FindCreation("run", Operation("open", "run-2"))), "NOT_FOUND");
  EXPECT_EQ(Summary(via_.FindTransition("run", Operation("open", "run-2"))), kRequestDiffers);
  for (const Change& change : OtherIntents()) {
    const v1::TransitionOperation other = With(opening_, change).operation();
    EXPECT_EQ(Summary(via_.FindTransition("run", other)), kRequestDiffers);
    EXPECT_EQ(Summary(via_.FindCreation("run", other)), kIntentDiffers);
  }
}

TEST_P(TransitionTest, RacesInOneGroupHaveOneWinnerEach) {
  const Commit creation = Creation("open-2", "run-2");
  const Commit close = Update("close", "closed");
  std::vector<v1::Call> calls;
  for (const Commit& commit :
       {close, close, With(close, OtherOutcomes()[0]), Update("cancel", "cancelled"), creation,
        InAnotherAttempt(creation), Creation("rival", "run-2")}) {
    *calls.emplace_back().mutable_commit_transition() = commit;
  }
  std::vector<v1::CommitTransitionResponse> responses;
  Lines summaries;
  for (const auto& reply : RepliesOfOneGroup(daemon, calls)) {
    responses.push_back(reply.value().commit_transition());
    summaries.push_back(Summary(absl::StatusOr<v1::CommitTransitionResponse>(responses.back())));
  }
  ASSERT_THAT(summaries, ElementsAre("COMMITTED", "REPLAYED", kCommitDiffers, kStale, "COMMITTED",
                                     "REPLAYED", kIntentDiffers));
  EXPECT_THAT(responses[1].receipt(), IsMessage(responses[0].receipt()));
  EXPECT_THAT(responses[5].receipt(), IsMessage(responses[4].receipt()));
  EXPECT_THAT(Stored(), IsMessage(responses[0].receipt().entity()));
}

}  // namespace
}  // namespace inkwell::test

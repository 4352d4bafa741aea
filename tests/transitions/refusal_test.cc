// The rules for arguments.
#include "tests/support/outsider.h"
#include "tests/transitions/transition_fixture.h"

namespace inkwell::test {
namespace {

TEST_P(TransitionTest, ABrokenRuleIsNamedAndWritesNothing) {
  using Write = v1::TransitionWrite;
  const auto occurrence = [](Commit& c) { return c.mutable_operation()->mutable_occurrence(); };
  const auto absent = [](Commit& c) {
    c.mutable_write()->set_subject_condition(Write::SUBJECT_CONDITION_MUST_BE_ABSENT);
  };
  const std::vector<std::pair<std::string, Change>> rules = {
      {"process_instance_id", [&](Commit& c) { occurrence(c)->set_process_instance_id(" "); }},
      {"process_attempt_id", [&](Commit& c) { occurrence(c)->clear_process_attempt_id(); }},
      {"activation", [&](Commit& c) { occurrence(c)->clear_activation(); }},
      {"occurrence.token", [&](Commit& c) { occurrence(c)->clear_token(); }},
      {"node", [&](Commit& c) { occurrence(c)->clear_node(); }},
      {"authority_scope", [](Commit& c) { c.mutable_operation()->clear_authority_scope(); }},
      {"definition", [](Commit& c) { c.mutable_operation()->clear_definition(); }},
      {"subject_id", [](Commit& c) { c.mutable_operation()->clear_subject_id(); }},
      {"subject_id", [](Commit& c) { c.mutable_operation()->set_subject_id("run-2"); }},
      {"subject_type", [](Commit& c) { c.mutable_operation()->set_subject_type("other"); }},
      {"decision", [](Commit& c) { c.clear_decision(); }},
      {"decision", [](Commit& c) { c.set_decision(static_cast<Commit::Decision>(7)); }},
      {"subject_condition", [](Commit& c) { c.mutable_write()->clear_subject_condition(); }},
      {"needs write.expected_token", [](Commit& c) { c.mutable_write()->clear_expected_token(); }},
      {"needs write.expected_token", [](Commit& c) { c.mutable_write()->set_expected_token(" "); }},
      {"takes no write.expected_token", absent},
      {"APPLIED",
       [&](Commit& c) {
         absent(c);
         c.mutable_write()->clear_expected_token();
         c.set_decision(Commit::DECISION_NO_CHANGE);
       }},
      {"emission", [](Commit& c) { c.add_envelopes(); }},
      {"twice",
       [](Commit& c) {
         for (int i = 0; i < 2; ++i) c.add_envelopes()->set_emission_id("twice");
       }},
      {"state", [](Commit& c) { FieldsOf(c).erase("state"); }},
      {"state", [](Commit& c) { FieldsOf(c)["state"] = ToValue(1); }},
      {"extra", [](Commit& c) { FieldsOf(c)["extra"] = ToValue(1); }},
      {"version", [](Commit& c) { c.mutable_write()->mutable_entity()->set_version(-1); }}};
  const Commit close = Update("close", "closed");
  for (const auto& [named, change] : rules) {
    EXPECT_THAT(via_.CommitTransition(With(close, change)),
                FailsSaying(Code::kInvalidArgument, named));
  }
  EXPECT_EQ(Decide(close), "COMMITTED");
}

TEST_P(TransitionTest, TheTokenInsideTheEntityMustAgreeWithTheCondition) {
  const Change carry_first_token = [&](Commit& c) {
    c.mutable_write()->mutable_entity()->set_token(opened_.entity().token());
  };
  EXPECT_EQ(Decide(With(Update("pause", "paused"), carry_first_token)), "COMMITTED");
  for (const Commit& commit : {Update("close", "closed"), Creation("open-2", "run-2")}) {
    EXPECT_THAT(via_.CommitTransition(With(commit, carry_first_token)),
                FailsSaying(Code::kInvalidArgument, "entity.token"));
  }
  EXPECT_EQ(State(), "paused");
}

TEST_P(TransitionTest, AllThreeCallsCheckTheOperationAndTheEntityType) {
  const v1::TransitionOperation fresh = Operation("open-2", "run-2");
  v1::TransitionOperation foreign = fresh;
  foreign.set_subject_type("other");
  for (const v1::TransitionOperation& operation : {foreign, v1::TransitionOperation()}) {
    EXPECT_THAT(via_.FindTransition("run", operation), Fails(Code::kInvalidArgument));
    EXPECT_THAT(via_.FindCreation("run", operation), Fails(Code::kInvalidArgument));
  }
  EXPECT_THAT(via_.FindTransition("other", fresh), Fails(Code::kNotFound));
  EXPECT_THAT(via_.FindCreation("other", fresh), Fails(Code::kNotFound));
  EXPECT_THAT(via_.CommitTransition(With(opening_, [](Commit& c) { c.set_entity_name("other"); })),
              Fails(Code::kNotFound));
}

TEST_P(TransitionTest, AShapeMismatchIsAnErrorButAReplayStillAnswers) {
  const Commit close = Update("close", "closed");
  Outsider(daemon.database()).Rows("UPDATE run SET __cohesive_shape = 'other'");
  EXPECT_THAT(via_.CommitTransition(close), Fails(Code::kFailedPrecondition, "SHAPE_MISMATCH"));
  EXPECT_EQ(Decide(opening_), "REPLAYED");
}

TEST_P(TransitionTest, AReceiptPastTheValueLimitUndoesTheEntityWrite) {
  Restart({"--max-value-size", "65536"});
  Commit close = Update("close", "closed");
  close.set_evidence(std::string(65'536, 'e'));
  EXPECT_THAT(via_.CommitTransition(close), Fails(Code::kResourceExhausted, "VALUE_TOO_LARGE"));
  EXPECT_THAT(Stored(), IsMessage(opened_.entity()));
}

}  // namespace
}  // namespace inkwell::test

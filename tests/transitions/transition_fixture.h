#pragma once

#include <absl/strings/strip.h>
#include <google/protobuf/util/message_differencer.h>

#include <functional>

#include "tests/support/fixture.h"

namespace inkwell::test {

using Commit = v1::CommitTransitionRequest;
using Change = std::function<void(Commit&)>;

MATCHER_P(IsMessage, expected, "") {
  return google::protobuf::util::MessageDifferencer::Equals(arg, expected);
}

inline Commit With(Commit commit, const Change& change) {
  change(commit);
  return commit;
}

inline auto& FieldsOf(Commit& commit) {
  return *commit.mutable_write()->mutable_entity()->mutable_fields();
}

inline v1::Entity RunEntity(std::string_view tenant, std::string_view id, std::string_view state) {
  return EntityOf({{"tenant", tenant}, {"id", id}, {"state", state}}, /*version=*/1);
}

inline v1::TransitionOperation Operation(std::string_view node, std::string_view id) {
  v1::TransitionOperation operation;
  v1::Occurrence& occurrence = *operation.mutable_occurrence();
  occurrence.set_process_instance_id("process-1");
  occurrence.set_process_attempt_id("attempt-1");
  occurrence.set_activation("first");
  occurrence.set_token("main");
  occurrence.set_node(node);
  operation.set_authority_scope("scope");
  operation.set_definition(node);
  operation.set_subject_type("run/v1");
  operation.set_subject_id(id);
  operation.set_input("input");
  return operation;
}

inline Commit Creation(std::string_view node, std::string_view id) {
  return CreatingTransition("run", Operation(node, id), RunEntity("a", id, "open"), "done");
}

// The disposition, and any diagnostic's code and location, without their common prefixes.
template <typename Response>
std::string Summary(const absl::StatusOr<Response>& response) {
  if (!response.ok()) return response.status().ToString();
  std::string summary(absl::StripPrefix(v1::TransitionDisposition_Name(response->disposition()),
                                        "TRANSITION_DISPOSITION_"));
  EXPECT_EQ(response->has_receipt(), summary == "COMMITTED" || summary == "REPLAYED");
  if (!response->has_diagnostic()) return summary;
  std::string_view code = response->diagnostic().code();
  EXPECT_TRUE(absl::ConsumePrefix(&code, "storage.entityTransition.operation."));
  return absl::StrCat(summary, " ", code, " ", response->diagnostic().location());
}

// Each test runs over Pipeline and over unary RPCs. It starts with the entity "run-1" in the
// partition "a", which `opening_` has created.
class TransitionTest : public DaemonTest, public testing::WithParamInterface<bool> {
 protected:
  void SetUp() override {
    DaemonTest::SetUp();
    Register("run");
    ASSERT_EQ(Summary(via_.FindTransition("run", opening_.operation())), "NOT_FOUND");
    ASSERT_EQ(Summary(via_.FindCreation("run", opening_.operation())), "NOT_FOUND");
    const auto response = via_.CommitTransition(opening_);
    ASSERT_EQ(Summary(response), "COMMITTED");
    opened_ = response->receipt();
  }

  void Register(std::string_view name) {
    v1::EntityMapping mapping = MappingOf(
        name,
        {ContractFor("tenant", v1::SCALAR_KIND_STRING), ContractFor("id", v1::SCALAR_KIND_STRING),
         ContractFor("state", v1::SCALAR_KIND_STRING)},
        "id", "tenant");
    mapping.set_shape_id("run/v1");
    ASSERT_OK(via_.RegisterEntity(Registration(mapping)));
  }

  v1::Entity Stored() { return via_.GetEntity(EntityAt("run", "run-1", "a")).value().value(); }
  std::string State() { return Stored().fields().at("state").text(); }

  // Of "run-1", under the token that it has now.
  Commit Update(std::string_view node, std::string_view state) {
    return UpdatingTransition("run", Operation(node, "run-1"), RunEntity("a", "run-1", state),
                              Stored().token(), "done");
  }
  std::string Decide(const Commit& commit) { return Summary(via_.CommitTransition(commit)); }

  Client via_{{.address = daemon.address(), .use_pipeline = GetParam()}};
  const Commit opening_ = Creation("open", "run-1");
  v1::TransitionReceipt opened_;
};

}  // namespace inkwell::test

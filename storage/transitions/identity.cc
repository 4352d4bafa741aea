#include "storage/transitions/identity.h"

#include <initializer_list>
#include <utility>

#include "storage/dotnet/strings.h"
#include "storage/errors.h"
#include "storage/transitions/fingerprint.h"

namespace inkwell::storage {
namespace {

absl::Status RequireText(
    std::string_view parent,
    std::initializer_list<std::pair<std::string_view, std::string_view>> fields) {
  for (const auto& [name, text] : fields) {
    if (IsBlank(text)) return kInvalidRequest(parent, ".", name, " is blank");
  }
  return absl::OkStatus();
}

absl::StatusOr<TransitionIdentity> IdentityOfIntent(const v1::TransitionOperation& operation) {
  ABSL_RETURN_IF_ERROR(RequireText("operation", {{"authority_scope", operation.authority_scope()},
                                                 {"definition", operation.definition()},
                                                 {"subject_type", operation.subject_type()},
                                                 {"subject_id", operation.subject_id()}}));
  return TransitionIdentity{.intent_fingerprint = IntentFingerprint(operation)};
}

absl::StatusOr<TransitionIdentity> IdentityOfOperation(const v1::TransitionOperation& operation) {
  const v1::Occurrence& occurrence = operation.occurrence();
  ABSL_RETURN_IF_ERROR(RequireText("operation.occurrence",
                                   {{"process_instance_id", occurrence.process_instance_id()},
                                    {"process_attempt_id", occurrence.process_attempt_id()},
                                    {"activation", occurrence.activation()},
                                    {"token", occurrence.token()},
                                    {"node", occurrence.node()}}));
  ABSL_ASSIGN_OR_RETURN(TransitionIdentity identity, IdentityOfIntent(operation));
  identity.occurrence_key = OccurrenceKey(occurrence);
  identity.request_fingerprint =
      RequestFingerprint(identity.occurrence_key, identity.intent_fingerprint);
  return identity;
}

absl::Status CheckCondition(const v1::CommitTransitionRequest& request) {
  using Commit = v1::CommitTransitionRequest;
  if (request.decision() == Commit::DECISION_UNSPECIFIED ||
      !Commit::Decision_IsValid(request.decision())) {
    return kInvalidRequest("the decision is unset or unknown");
  }
  const v1::TransitionWrite& write = request.write();
  switch (write.subject_condition()) {
    case v1::TransitionWrite::SUBJECT_CONDITION_MUST_EXIST:
      if (!IsBlank(write.expected_token())) return absl::OkStatus();
      return kInvalidRequest("MUST_EXIST needs write.expected_token");
    case v1::TransitionWrite::SUBJECT_CONDITION_MUST_BE_ABSENT:
      if (write.has_expected_token()) {
        return kInvalidRequest("MUST_BE_ABSENT takes no write.expected_token");
      }
      if (request.decision() == Commit::DECISION_APPLIED) return absl::OkStatus();
      return kInvalidRequest("MUST_BE_ABSENT needs the decision APPLIED");
    default:
      return kInvalidRequest("write.subject_condition is unset or unknown");
  }
}

}  // namespace

absl::StatusOr<TransitionIdentity> IdentityOf(const v1::CommitTransitionRequest& request) {
  ABSL_ASSIGN_OR_RETURN(TransitionIdentity identity, IdentityOfOperation(request.operation()));
  ABSL_RETURN_IF_ERROR(CheckCondition(request));
  identity.commit_fingerprint = CommitFingerprint(identity.request_fingerprint, request);
  return identity;
}

absl::StatusOr<TransitionIdentity> IdentityOf(const v1::FindTransitionRequest& request) {
  return IdentityOfOperation(request.operation());
}

absl::StatusOr<TransitionIdentity> IdentityOf(const v1::FindCreationRequest& request) {
  return IdentityOfIntent(request.operation());
}

}  // namespace inkwell::storage

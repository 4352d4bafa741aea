// Builders of a v1::CommitTransitionRequest, whose decision is DECISION_APPLIED until changed.
#pragma once

#include <string_view>
#include <utility>

#include "inkwell/v1/transition.pb.h"

namespace inkwell {

// Holds only if no partition has an entity with the subject's id.
inline v1::CommitTransitionRequest CreatingTransition(std::string_view entity_name,
                                                      v1::TransitionOperation operation,
                                                      v1::Entity entity, std::string_view result) {
  v1::CommitTransitionRequest request;
  request.set_entity_name(entity_name);
  *request.mutable_operation() = std::move(operation);
  v1::TransitionWrite& write = *request.mutable_write();
  *write.mutable_entity() = std::move(entity);
  write.mutable_entity()->clear_token();
  write.set_subject_condition(v1::TransitionWrite::SUBJECT_CONDITION_MUST_BE_ABSENT);
  request.set_decision(v1::CommitTransitionRequest::DECISION_APPLIED);
  request.set_result(result);
  return request;
}

// Holds only if the subject still has `token`.
inline v1::CommitTransitionRequest UpdatingTransition(std::string_view entity_name,
                                                      v1::TransitionOperation operation,
                                                      v1::Entity entity, std::string_view token,
                                                      std::string_view result) {
  v1::CommitTransitionRequest request =
      CreatingTransition(entity_name, std::move(operation), std::move(entity), result);
  request.mutable_write()->set_subject_condition(v1::TransitionWrite::SUBJECT_CONDITION_MUST_EXIST);
  request.mutable_write()->set_expected_token(token);
  return request;
}

}  // namespace inkwell

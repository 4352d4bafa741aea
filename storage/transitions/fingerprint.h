// What makes two Transitions equal. These hashes are stored, so their input never changes:
// docs/reference/transitions.md defines it.
#pragma once

#include <string>
#include <string_view>

#include "inkwell/v1/transition.pb.h"

namespace inkwell::storage {

// The key of a receipt.
std::string OccurrenceKey(const v1::Occurrence& occurrence);

std::string IntentFingerprint(const v1::TransitionOperation& operation);
std::string RequestFingerprint(std::string_view occurrence_key, std::string_view intent);
std::string CommitFingerprint(std::string_view request, const v1::CommitTransitionRequest& commit);

// Whether the two have one entity state, decision and result.
bool SameOutcome(const v1::CommitTransitionRequest& a, const v1::CommitTransitionRequest& b);

}  // namespace inkwell::storage

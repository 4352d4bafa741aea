// The checks and hashes of a Transition request, which need no connection.
#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "inkwell/v1/transition.pb.h"

namespace inkwell::storage {

// A lookup has only the parts that it compares.
struct TransitionIdentity {
  std::string intent_fingerprint;
  std::string occurrence_key;
  std::string request_fingerprint;
  std::string commit_fingerprint;
};

absl::StatusOr<TransitionIdentity> IdentityOf(const v1::CommitTransitionRequest& request);
absl::StatusOr<TransitionIdentity> IdentityOf(const v1::FindTransitionRequest& request);
absl::StatusOr<TransitionIdentity> IdentityOf(const v1::FindCreationRequest& request);

}  // namespace inkwell::storage

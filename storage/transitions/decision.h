// Decides a Transition commit, and answers the two lookups. docs/reference/transitions.md has the
// steps.
#pragma once

#include <absl/status/status.h>

#include "storage/sqlite/connection.h"
#include "storage/transitions/identity.h"

namespace inkwell::storage {

// In each, `identity` is IdentityOf(request).

absl::Status CommitTransition(Connection& connection, const v1::CommitTransitionRequest& request,
                              const TransitionIdentity& identity,
                              v1::CommitTransitionResponse& response);

absl::Status FindTransition(Connection& connection, const v1::FindTransitionRequest& request,
                            const TransitionIdentity& identity,
                            v1::FindTransitionResponse& response);

absl::Status FindCreation(Connection& connection, const v1::FindCreationRequest& request,
                          const TransitionIdentity& identity, v1::FindCreationResponse& response);

}  // namespace inkwell::storage

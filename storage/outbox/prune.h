#pragma once

#include <absl/functional/any_invocable.h>
#include <absl/status/statusor.h>

#include "inkwell/v1/outbox.pb.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// One step, which holds the writer for a few milliseconds.
absl::Status PruneOutbox(Connection& connection, const v1::PruneOutboxRequest& request,
                         v1::PruneOutboxResponse& response);

// The step of a Chore that prunes by this age.
absl::AnyInvocable<absl::StatusOr<bool>(Connection&)> OutboxPruner(Duration retention);

}  // namespace inkwell::storage

#pragma once

#include <absl/status/status.h>

#include "inkwell/v1/outbox.pb.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// One step, which holds the writer for a few milliseconds. Emission ids are never removed.
absl::Status PruneOutbox(Connection& connection, const v1::PruneOutboxRequest& request,
                         v1::PruneOutboxResponse& response);

}  // namespace inkwell::storage

// Seeing what the daemon does, and stopping it. These are for InstantCall.
#pragma once

#include <absl/status/status.h>

#include "inkwell/v1/admin.pb.h"
#include "storage/engine/engine.h"

namespace inkwell::server {

absl::Status ListActivity(storage::Engine& engine, const v1::ListActivityRequest& request,
                          v1::ListActivityResponse& response);

absl::Status CancelActivity(storage::Engine& engine, const v1::CancelActivityRequest& request,
                            v1::CancelActivityResponse& response);

absl::Status ListStatements(storage::Engine& engine, const v1::ListStatementsRequest& request,
                            v1::ListStatementsResponse& response);

}  // namespace inkwell::server

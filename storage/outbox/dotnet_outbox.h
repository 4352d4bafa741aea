// The outbox that the .NET adapter keeps beside an entity table. We never write to it.
#pragma once

#include <absl/status/status.h>

#include "inkwell/v1/outbox.pb.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// A page of direct commits. One that is damaged or too large fails the whole call.
absl::Status ReadDotnetOutbox(Connection& connection, const v1::ReadDotnetOutboxRequest& request,
                              v1::ReadDotnetOutboxResponse& response);

}  // namespace inkwell::storage

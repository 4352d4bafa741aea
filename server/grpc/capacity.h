// The limits that only gRPC or the system can keep, since they act before a call reaches us.
#pragma once

#include <grpcpp/server_builder.h>

#include "server/config/flags.h"

namespace inkwell::server {

// Raises the process's limit on descriptors as far as it may go, and bounds connections, messages
// and the buffers of those that are still arriving.
void LimitTransport(const Flags& flags, size_t max_connections, grpc::ServerBuilder& builder);

}  // namespace inkwell::server

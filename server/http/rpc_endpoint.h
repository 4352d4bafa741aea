#pragma once

#include <string_view>

#include "server/http/connection.h"

namespace inkwell::server::http {

// Answers a POST to a unary RPC, such as "AdminService.GetStatus", in protobuf's JSON.
Async<> ServeRpc(Connection& connection, std::string_view name);

}  // namespace inkwell::server::http

#pragma once

#include <string_view>

#include "inkwell/v1/admin.pb.h"
#include "server/calls/method.h"

namespace inkwell::server {

// Needs neither the writer nor a place in the pool.
absl::StatusOr<Plan> PlanGetStatus(const Context& context, const v1::GetStatusRequest& request,
                                   v1::GetStatusResponse& response);

// As the status and the metrics give it. Empty for kNothing.
std::string_view WalHolderName(storage::WalHolder holder);

}  // namespace inkwell::server

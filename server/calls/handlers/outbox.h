#pragma once

#include "inkwell/v1/outbox.pb.h"
#include "server/calls/method.h"

namespace inkwell::server {

absl::StatusOr<Plan> PlanReadOutbox(const Context& context, const v1::ReadOutboxRequest& request,
                                    v1::ReadOutboxResponse& response);

absl::StatusOr<Plan> PlanAcknowledge(const Context& context, const v1::AcknowledgeRequest& request,
                                     v1::AcknowledgeResponse& response);

}  // namespace inkwell::server

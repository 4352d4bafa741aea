#include "server/calls/handlers/outbox.h"

#include "storage/outbox/consumers.h"
#include "storage/outbox/read.h"

namespace inkwell::server {

absl::StatusOr<Plan> PlanReadOutbox(const Context& context, const v1::ReadOutboxRequest& request,
                                    v1::ReadOutboxResponse& response) {
  return Plan{Access::kRead, [&](storage::Connection& connection) {
                return storage::ReadOutbox(connection, request, context.MaxResponseSize(),
                                           response);
              }};
}

absl::StatusOr<Plan> PlanAcknowledge(const Context& /*context*/,
                                     const v1::AcknowledgeRequest& request,
                                     v1::AcknowledgeResponse& /*response*/) {
  return Plan{Access::kWrite, [&](storage::Connection& connection) {
                return storage::Acknowledge(connection, request);
              }};
}

}  // namespace inkwell::server

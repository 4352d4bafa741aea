// Named consumers: cursors that the file keeps, and that pruning never passes.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string_view>

#include "inkwell/v1/outbox.pb.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

absl::StatusOr<uint64_t> ConsumerCursor(Connection& connection, std::string_view name);

// Puts a consumer that is not known yet before the oldest entry.
absl::Status RegisterConsumer(Connection& connection, std::string_view name);

// Registers the consumer too.
absl::Status Acknowledge(Connection& connection, const v1::AcknowledgeRequest& request);

absl::Status ListConsumers(Connection& connection, const v1::ListConsumersRequest& request,
                           v1::ListConsumersResponse& response);

absl::Status DeleteConsumer(Connection& connection, const v1::DeleteConsumerRequest& request,
                            v1::DeleteConsumerResponse& response);

}  // namespace inkwell::storage

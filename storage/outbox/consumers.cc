#include "storage/outbox/consumers.h"

#include "base/text.h"
#include "storage/outbox/tables.h"

namespace inkwell::storage {
namespace {

constexpr size_t kMaxConsumerNameSize = 256;

absl::Status StoreCursor(Connection& connection, std::string_view name, uint64_t sequence) {
  return connection
      .Run("REPLACE INTO __inkwell_outbox_consumers VALUES (?1, ?2)",
           {name, static_cast<int64_t>(sequence)})
      .status();
}

absl::StatusOr<std::optional<uint64_t>> FindCursor(Connection& connection, std::string_view name) {
  if (name.empty() || name.size() > kMaxConsumerNameSize) {
    return kInvalidRequest("a consumer's name has 1 to ", kMaxConsumerNameSize, " bytes");
  }
  ABSL_ASSIGN_OR_RETURN(const bool installed, OutboxModule().IsInstalled(connection));
  if (!installed) return std::nullopt;
  ABSL_ASSIGN_OR_RETURN(
      Statement row,
      connection.Query("SELECT sequence FROM __inkwell_outbox_consumers WHERE name = ?1", {name}));
  ABSL_ASSIGN_OR_RETURN(const bool found, row.Step());
  if (!found) return std::nullopt;
  return row.integer(0);
}

}  // namespace

absl::StatusOr<uint64_t> ConsumerCursor(Connection& connection, std::string_view name) {
  ABSL_ASSIGN_OR_RETURN(const auto cursor, FindCursor(connection, name));
  if (!cursor) return kUnknownConsumer("there is no consumer \"", Excerpt(name), "\"");
  return *cursor;
}

absl::Status RegisterConsumer(Connection& connection, std::string_view name) {
  ABSL_ASSIGN_OR_RETURN(const auto cursor, FindCursor(connection, name));
  if (cursor) return absl::OkStatus();
  ABSL_RETURN_IF_ERROR(OutboxModule().Install(connection));
  ABSL_ASSIGN_OR_RETURN(const OutboxExtent extent, OutboxExtent::Read(connection));
  return StoreCursor(connection, name, extent.pruned_through);
}

absl::Status Acknowledge(Connection& connection, const v1::AcknowledgeRequest& request) {
  if (connection.read_only()) return kWriteInRead("a read cannot `acknowledge`");
  ABSL_ASSIGN_OR_RETURN(const auto known, FindCursor(connection, request.consumer()));
  ABSL_ASSIGN_OR_RETURN(const OutboxExtent extent, OutboxExtent::Read(connection));
  ABSL_RETURN_IF_ERROR(extent.CheckKnown(request.sequence(), request.epoch()));
  const uint64_t cursor = known.value_or(extent.pruned_through);
  if (request.has_expected_sequence() && request.expected_sequence() != cursor) {
    return kExpectationFailed("the consumer \"", Excerpt(request.consumer()), "\" is at ", cursor,
                              ", not at ", request.expected_sequence());
  }
  if (known && request.sequence() <= cursor) return absl::OkStatus();
  ABSL_RETURN_IF_ERROR(extent.CheckKept(request.sequence()));
  ABSL_RETURN_IF_ERROR(OutboxModule().Install(connection));
  return StoreCursor(connection, request.consumer(), request.sequence());
}

absl::Status ListConsumers(Connection& connection, const v1::ListConsumersRequest& /*request*/,
                           v1::ListConsumersResponse& response) {
  ABSL_ASSIGN_OR_RETURN(const OutboxExtent extent, OutboxExtent::Read(connection));
  if (!extent.installed()) return absl::OkStatus();
  response.set_epoch(extent.epoch);
  response.set_pruned_through(extent.pruned_through);
  response.set_head(extent.head);
  ABSL_ASSIGN_OR_RETURN(
      Statement rows,
      connection.Query("SELECT name, sequence FROM __inkwell_outbox_consumers ORDER BY name"));
  return rows.ForEachRow([&] {
    v1::Consumer& consumer = *response.add_consumers();
    consumer.set_name(rows.bytes(0));
    consumer.set_sequence(rows.integer(1));
    consumer.set_lag(extent.head - consumer.sequence());
  });
}

absl::Status DeleteConsumer(Connection& connection, const v1::DeleteConsumerRequest& request,
                            v1::DeleteConsumerResponse& /*response*/) {
  ABSL_RETURN_IF_ERROR(ConsumerCursor(connection, request.consumer()).status());
  return connection
      .Run("DELETE FROM __inkwell_outbox_consumers WHERE name = ?1", {request.consumer()})
      .status();
}

}  // namespace inkwell::storage

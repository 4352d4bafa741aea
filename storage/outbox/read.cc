#include "storage/outbox/read.h"

#include "storage/outbox/consumers.h"
#include "storage/outbox/tables.h"

namespace inkwell::storage {
namespace {

constexpr int64_t kDefaultPageLength = 100;
constexpr int64_t kMaxPageLength = 1000;
constexpr size_t kSubscriptionPageSize = 1 * kMiB;
constexpr size_t kMaxSharedPageSize = 64 * kKiB;

// A connection's latest subscription page. It holds for as long as the snapshot does.
struct SharedPage {
  uint64_t generation = 0;
  uint64_t after_sequence = 0;
  SubscriptionPage page;
};

absl::Status ReadEntries(Connection& connection, const OutboxExtent& extent, uint64_t after,
                         int64_t max_entries, size_t max_bytes,
                         google::protobuf::RepeatedPtrField<v1::OutboxEntry>& entries) {
  ABSL_RETURN_IF_ERROR(extent.CheckKept(after));
  if (after == extent.head) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(Statement rows, connection.Query("SELECT * FROM __inkwell_outbox "
                                                         "WHERE sequence > ?1 ORDER BY sequence",
                                                         {static_cast<int64_t>(after)}));
  for (size_t bytes = kPageOverhead; entries.size() < max_entries;) {
    ABSL_ASSIGN_OR_RETURN(const bool found, rows.Step());
    if (!found) break;
    const std::string_view stored = rows.bytes(1);
    bytes += kEntryOverhead + stored.size();
    if (bytes > max_bytes && !entries.empty()) break;
    v1::OutboxEntry& entry = *entries.Add();
    if (std::cmp_not_equal(rows.integer(0), ++after) || stored.empty() ||
        !entry.ParseFromString(stored)) {
      return kCorrupt("the outbox entry ", after, " is missing or damaged");
    }
    entry.set_sequence(after);
    if (rows.column_count() > 2) entry.set_committed_at_ms(rows.integer(2));  // Since format 2.
  }
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> StartOf(Connection& connection, const v1::SubscribeRequest& request,
                                 const OutboxExtent& extent) {
  ABSL_RETURN_IF_ERROR(extent.CheckKnown(request.after_sequence(), request.epoch()));
  if (request.has_after_sequence()) return request.after_sequence();
  if (request.has_consumer()) return ConsumerCursor(connection, request.consumer());
  return request.only_new() ? extent.head : extent.pruned_through;
}

}  // namespace

absl::StatusOr<int64_t> PageLength(uint32_t max_commits) {
  if (max_commits > kMaxPageLength) {
    return kInvalidRequest("`max_commits` is at most ", kMaxPageLength);
  }
  return max_commits == 0 ? kDefaultPageLength : max_commits;
}

absl::Status ReadOutbox(Connection& connection, const v1::ReadOutboxRequest& request,
                        size_t max_bytes, v1::ReadOutboxResponse& response) {
  ABSL_ASSIGN_OR_RETURN(const int64_t length, PageLength(request.max_commits()));
  ABSL_ASSIGN_OR_RETURN(const OutboxExtent extent, OutboxExtent::Read(connection));
  ABSL_RETURN_IF_ERROR(extent.CheckKnown(request.after_sequence(), request.epoch()));
  response.set_epoch(extent.epoch);
  return ReadEntries(connection, extent, request.after_sequence(), length, max_bytes,
                     *response.mutable_entries());
}

absl::StatusOr<SubscriptionPage> ReadSubscriptionPage(Connection& connection,
                                                      const v1::SubscribeRequest& request) {
  SharedPage& shared = connection.Local<SharedPage>();
  if (shared.generation == connection.generation() && request.has_after_sequence() &&
      shared.after_sequence == request.after_sequence() && shared.page.epoch == request.epoch()) {
    return shared.page;
  }
  ABSL_ASSIGN_OR_RETURN(const OutboxExtent extent, OutboxExtent::Read(connection));
  ABSL_ASSIGN_OR_RETURN(const uint64_t after, StartOf(connection, request, extent));
  v1::SubscribeResponse response;
  ABSL_RETURN_IF_ERROR(
      ReadEntries(connection, extent, after, kMaxPageLength,
                  std::min(kSubscriptionPageSize, connection.settings().max_response_size),
                  *response.mutable_entries()));
  response.set_epoch(extent.epoch);
  response.set_cursor(after + response.entries_size());
  response.set_caught_up(response.cursor() == extent.head);
  SubscriptionPage page{response.SerializeAsString(), extent.epoch, response.cursor(),
                        !response.entries().empty(), response.caught_up()};
  if (page.message.size() <= kMaxSharedPageSize) shared = {connection.generation(), after, page};
  return page;
}

}  // namespace inkwell::storage

#include "storage/outbox/prune.h"

#include "storage/outbox/tables.h"

namespace inkwell::storage {
namespace {

constexpr int64_t kEntriesPerStep = 2000;
constexpr int64_t kBytesPerStep = 4 * kMiB;

// The sequence through which all of the steps together may prune.
absl::StatusOr<uint64_t> PruningGoal(Connection& connection, const v1::PruneOutboxRequest& request,
                                     v1::PruneOutboxResponse& response) {
  ABSL_ASSIGN_OR_RETURN(Statement slowest,
                        connection.Query("SELECT sequence, name FROM __inkwell_outbox_consumers "
                                         "ORDER BY sequence, name LIMIT 1"));
  ABSL_ASSIGN_OR_RETURN(const bool found, slowest.Step());
  if (!found) return request.through_sequence();
  const uint64_t cursor = slowest.integer(0);
  if (!request.has_through_sequence()) return cursor;
  if (cursor < request.through_sequence()) response.set_held_by(slowest.bytes(1));
  return std::min(cursor, request.through_sequence());
}

absl::StatusOr<int64_t> EndOfStep(Connection& connection, int64_t start, int64_t goal) {
  ABSL_ASSIGN_OR_RETURN(Statement rows,
                        connection.Query("SELECT sequence, length(entry) FROM __inkwell_outbox "
                                         "WHERE sequence > ?1 ORDER BY sequence",
                                         {start}));
  const int64_t last = std::min(goal, start + kEntriesPerStep);
  int64_t end = start;
  for (int64_t bytes = 0; end < last && bytes < kBytesPerStep; bytes += rows.integer(1)) {
    ABSL_ASSIGN_OR_RETURN(const bool found, rows.Step());
    if (!found || rows.integer(0) >= last) return last;
    end = rows.integer(0);
  }
  return end;
}

}  // namespace

absl::Status PruneOutbox(Connection& connection, const v1::PruneOutboxRequest& request,
                         v1::PruneOutboxResponse& response) {
  ABSL_ASSIGN_OR_RETURN(const OutboxExtent extent, OutboxExtent::Read(connection));
  // This is a bound that an admin has chosen, and no cursor, so it needs no epoch.
  const std::string& epoch = request.epoch().empty() ? extent.epoch : request.epoch();
  ABSL_RETURN_IF_ERROR(extent.CheckKnown(request.through_sequence(), epoch));
  if (!extent.installed()) return absl::OkStatus();
  response.set_pruned_through(extent.pruned_through);
  ABSL_ASSIGN_OR_RETURN(const uint64_t goal, PruningGoal(connection, request, response));
  if (goal <= extent.pruned_through) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const int64_t end,
                        EndOfStep(connection, static_cast<int64_t>(extent.pruned_through),
                                  static_cast<int64_t>(goal)));
  response.set_pruned_through(end);
  response.set_more(response.pruned_through() < goal);
  ABSL_RETURN_IF_ERROR(
      connection.Run("DELETE FROM __inkwell_outbox WHERE sequence <= ?1", {end}).status());
  return connection.Run("INSERT INTO __inkwell_outbox VALUES (?1, NULL)", {end}).status();
}

}  // namespace inkwell::storage

#include "storage/outbox/prune.h"

#include <absl/time/clock.h>

#include "storage/outbox/tables.h"

namespace inkwell::storage {
namespace {

constexpr int64_t kEntriesPerStep = 2000;
constexpr int64_t kBytesPerStep = 4 * kMiB;
constexpr int64_t kIdsPerStep = 5000;

constexpr std::string_view kCommitTime =
    "coalesce(committed_at_ms, (SELECT timed_since_ms FROM __inkwell_outbox_epoch))";

// How far the entries may go, and whether more of them may after that.
struct PruningStep {
  int64_t end;
  bool more = false;
  bool met_goal = false;  // With an entry after it that is old enough.
};

absl::StatusOr<PruningStep> NextStep(Connection& connection, int64_t start, uint64_t goal,
                                     int64_t newest_time) {
  ABSL_ASSIGN_OR_RETURN(
      Statement rows,
      connection.Query(absl::StrCat("SELECT sequence, length(entry), ", kCommitTime,
                                    " FROM __inkwell_outbox WHERE sequence > ?1 ORDER BY sequence"),
                       {start}));
  PruningStep step{start};
  for (int64_t bytes = 0;; bytes += rows.integer(1)) {
    ABSL_ASSIGN_OR_RETURN(const bool found, rows.Step());
    if (!found || rows.integer(2) > newest_time) return step;
    step.met_goal = std::cmp_greater(rows.integer(0), goal);
    step.more = !step.met_goal && (step.end - start >= kEntriesPerStep || bytes >= kBytesPerStep);
    if (step.met_goal || step.more) return step;
    step.end = rows.integer(0);
  }
}

absl::Status PruneEntries(Connection& connection, const v1::PruneOutboxRequest& request,
                          int64_t newest_time, v1::PruneOutboxResponse& response) {
  ABSL_ASSIGN_OR_RETURN(Statement slowest,
                        connection.Query("SELECT sequence, name FROM __inkwell_outbox_consumers "
                                         "ORDER BY sequence, name LIMIT 1"));
  ABSL_ASSIGN_OR_RETURN(const bool has_consumer, slowest.Step());
  const bool has_bound = request.has_through_sequence() || request.has_older_than_ms();
  if (!has_consumer && !has_bound) return absl::OkStatus();
  const uint64_t wanted = request.has_through_sequence() ? request.through_sequence() : UINT64_MAX;
  const uint64_t goal = has_consumer ? std::min<uint64_t>(wanted, slowest.integer(0)) : wanted;
  const auto start = static_cast<int64_t>(response.pruned_through());
  ABSL_ASSIGN_OR_RETURN(const PruningStep step, NextStep(connection, start, goal, newest_time));
  if (has_bound && goal < wanted && (step.met_goal || !request.has_older_than_ms())) {
    response.set_held_by(slowest.bytes(1));
  }
  response.set_pruned_through(step.end);
  response.set_more(step.more);
  if (step.end == start) return absl::OkStatus();
  ABSL_RETURN_IF_ERROR(
      connection.Run("DELETE FROM __inkwell_outbox WHERE sequence <= ?1", {step.end}).status());
  return connection.Run("INSERT INTO __inkwell_outbox (sequence) VALUES (?1)", {step.end}).status();
}

// An index by time would slow each emit, so this goes through the ids in their own order.
absl::Status ForgetIds(Connection& connection, std::string_view first, int64_t newest_time,
                       v1::PruneOutboxResponse& response) {
  ABSL_ASSIGN_OR_RETURN(
      *response.mutable_resume_at(),
      connection.QueryText(
          "SELECT id FROM __inkwell_outbox_emissions WHERE id >= ?1 ORDER BY id LIMIT 1 OFFSET ?2",
          {first, kIdsPerStep}));
  response.set_more(!response.resume_at().empty());
  const Cell end = response.more() ? Cell(response.resume_at()) : BlobView{"after all text"};
  return connection
      .Run(absl::StrCat("DELETE FROM __inkwell_outbox_emissions WHERE id >= ?1 AND id < ?2 AND ",
                        kCommitTime, " <= coalesce((SELECT min(?3, ", kCommitTime,
                        " - 1) FROM __inkwell_outbox ORDER BY sequence LIMIT 1 OFFSET 1), ?3)"),
           {first, end, newest_time})
      .status();
}

}  // namespace

absl::Status PruneOutbox(Connection& connection, const v1::PruneOutboxRequest& request,
                         v1::PruneOutboxResponse& response) {
  ABSL_ASSIGN_OR_RETURN(const OutboxExtent extent, OutboxExtent::Read(connection));
  // This is a bound that an admin has chosen, and no cursor, so it needs no epoch.
  const std::string& epoch = request.epoch().empty() ? extent.epoch : request.epoch();
  ABSL_RETURN_IF_ERROR(extent.CheckKnown(request.through_sequence(), epoch));
  if (!extent.installed()) return absl::OkStatus();
  ABSL_RETURN_IF_ERROR(OutboxModule().Install(connection));
  response.set_pruned_through(extent.pruned_through);
  if (!request.has_older_than_ms()) return PruneEntries(connection, request, INT64_MAX, response);
  const uint64_t now = absl::ToUnixMillis(absl::Now());
  const auto newest_time = static_cast<int64_t>(now - std::min(now, request.older_than_ms()));
  ABSL_RETURN_IF_ERROR(PruneEntries(connection, request, newest_time, response));
  if (!response.more()) return ForgetIds(connection, request.resume_at(), newest_time, response);
  response.set_resume_at(request.resume_at());
  return absl::OkStatus();
}

// If a step is rolled back, its ids wait for the next round.
absl::AnyInvocable<absl::StatusOr<bool>(Connection&)> OutboxPruner(Duration retention) {
  v1::PruneOutboxRequest request;
  request.set_older_than_ms(retention / std::chrono::milliseconds(1));
  return [request](Connection& connection) mutable -> absl::StatusOr<bool> {
    v1::PruneOutboxResponse response;
    ABSL_RETURN_IF_ERROR(PruneOutbox(connection, request, response));
    request.set_resume_at(response.resume_at());
    return response.more();
  };
}

}  // namespace inkwell::storage

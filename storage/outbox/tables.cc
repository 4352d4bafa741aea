#include "storage/outbox/tables.h"

#include <absl/strings/numbers.h>

#include <optional>

#include "base/text.h"

namespace inkwell::storage {
namespace {

// A restore ends the epoch with "-" and the last sequence that has never named another entry.
std::optional<uint64_t> RestoredAt(std::string_view epoch) {
  const size_t dash = epoch.find('-');
  uint64_t sequence = 0;
  if (dash == epoch.npos || !absl::SimpleAtoi(epoch.substr(dash + 1), &sequence))
    return std::nullopt;
  return sequence;
}

}  // namespace

// The first row of __inkwell_outbox has no entry. It marks the pruned point, and keeps SQLite from
// ever choosing a sequence twice. Epochs are random, so two restores of one backup differ.
const OwnModule& OutboxModule() {
  static const OwnModule kModule(
      "inkwell.outbox/v1",
      {{"CREATE TABLE __inkwell_outbox (sequence INTEGER PRIMARY KEY, entry BLOB) STRICT",
        "INSERT INTO __inkwell_outbox VALUES (0, NULL)",
        R"(CREATE TABLE __inkwell_outbox_emissions (
    id TEXT PRIMARY KEY,
    write_digest BLOB,
    token TEXT
) STRICT, WITHOUT ROWID)",
        R"(CREATE TABLE __inkwell_outbox_consumers (
    name TEXT PRIMARY KEY,
    sequence INTEGER NOT NULL
) STRICT, WITHOUT ROWID)",
        "CREATE TABLE __inkwell_outbox_epoch (epoch TEXT NOT NULL) STRICT",
        "INSERT INTO __inkwell_outbox_epoch VALUES (lower(hex(randomblob(8))))"},
       // Rows without a time count as committed at `timed_since_ms`.
       {"ALTER TABLE __inkwell_outbox ADD COLUMN committed_at_ms INTEGER",
        "ALTER TABLE __inkwell_outbox_emissions ADD COLUMN committed_at_ms INTEGER",
        "ALTER TABLE __inkwell_outbox_epoch ADD COLUMN timed_since_ms INTEGER",
        "UPDATE __inkwell_outbox_epoch SET timed_since_ms = unixepoch() * 1000"}});
  return kModule;
}

absl::StatusOr<OutboxExtent> OutboxExtent::Read(Connection& connection) {
  ABSL_ASSIGN_OR_RETURN(const bool installed, OutboxModule().IsInstalled(connection));
  if (!installed) return OutboxExtent{};
  ABSL_ASSIGN_OR_RETURN(
      Statement row,
      connection.Query("SELECT epoch, (SELECT min(sequence) FROM __inkwell_outbox), "
                       "(SELECT max(sequence) FROM __inkwell_outbox) FROM __inkwell_outbox_epoch"));
  ABSL_ASSIGN_OR_RETURN(const bool found, row.Step());
  if (!found) return kCorrupt("the outbox has lost its epoch");
  return OutboxExtent{std::string(row.bytes(0)), static_cast<uint64_t>(row.integer(1)),
                      static_cast<uint64_t>(row.integer(2))};
}

absl::Status OutboxExtent::CheckKnown(uint64_t sequence, std::string_view cursor_epoch) const {
  if (!cursor_epoch.empty() && cursor_epoch != epoch) {
    return kWrongEpoch("the cursor's epoch \"", Excerpt(cursor_epoch),
                       "\" is not this outbox's: the database was restored or replaced");
  }
  if (sequence > head) {
    return WithMetadata(kCursorAhead("the cursor ", sequence, " is past the newest entry, ", head),
                        "head", head);
  }
  if (!cursor_epoch.empty()) return absl::OkStatus();
  const uint64_t restored_at = RestoredAt(epoch).value_or(head);
  if (sequence <= restored_at) return absl::OkStatus();
  return kWrongEpoch("the database was restored at sequence ", restored_at, ", so the cursor ",
                     sequence, " needs the epoch that came with it");
}

absl::Status OutboxExtent::CheckKept(uint64_t sequence) const {
  if (sequence >= pruned_through) return absl::OkStatus();
  return WithMetadata(kCursorPruned("the cursor is ", sequence, ", and the entries through ",
                                    pruned_through, " have been pruned"),
                      "pruned_through", pruned_through);
}

absl::Status StartNewOutboxEpoch(Connection& connection) {
  ABSL_RETURN_IF_ERROR(OutboxModule().Install(connection));
  ABSL_ASSIGN_OR_RETURN(const OutboxExtent extent, OutboxExtent::Read(connection));
  const uint64_t restored_at = RestoredAt(extent.epoch).value_or(extent.head);
  return connection
      .Run("UPDATE __inkwell_outbox_epoch SET epoch = lower(hex(randomblob(8))) || '-' || ?1",
           {static_cast<int64_t>(restored_at)})
      .status();
}

}  // namespace inkwell::storage

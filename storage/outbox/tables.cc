#include "storage/outbox/tables.h"

#include "proto/support/text.h"

namespace inkwell::storage {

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
        "INSERT INTO __inkwell_outbox_epoch VALUES (lower(hex(randomblob(8))))"}});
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
  if (sequence <= head) return absl::OkStatus();
  return WithMetadata(kCursorAhead("the cursor ", sequence, " is past the newest entry, ", head),
                      "head", head);
}

absl::Status OutboxExtent::CheckKept(uint64_t sequence) const {
  if (sequence >= pruned_through) return absl::OkStatus();
  return WithMetadata(kCursorPruned("the cursor is ", sequence, ", and the entries through ",
                                    pruned_through, " have been pruned"),
                      "pruned_through", pruned_through);
}

absl::Status StartNewOutboxEpoch(Connection& connection) {
  ABSL_RETURN_IF_ERROR(OutboxModule().Install(connection));
  return connection.Run("UPDATE __inkwell_outbox_epoch SET epoch = lower(hex(randomblob(8)))")
      .status();
}

}  // namespace inkwell::storage

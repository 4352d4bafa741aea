// The outbox's tables, and the range of cursors that they allow.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "storage/definitions/own_module.h"

namespace inkwell::storage {

// At least what a response adds to its entries, and what an entry adds to its envelopes.
inline constexpr size_t kPageOverhead = 96;
inline constexpr size_t kEntryOverhead = 32;

const OwnModule& OutboxModule();

// Every sequence after `pruned_through`, up to `head`, has an entry.
struct OutboxExtent {
  static absl::StatusOr<OutboxExtent> Read(Connection& connection);

  // Fails if the cursor is from another history. Without `cursor_epoch`, it fails if a restore
  // may have given `sequence` to another entry.
  absl::Status CheckKnown(uint64_t sequence, std::string_view cursor_epoch) const;
  // Fails if entries after the cursor are gone.
  absl::Status CheckKept(uint64_t sequence) const;

  bool installed() const { return !epoch.empty(); }

  std::string epoch;
  uint64_t pruned_through = 0;
  uint64_t head = 0;
};

// For a restored file, in an open write transaction: the cursors that callers hold are refused from
// now on. Named consumers keep theirs, which were restored with the entries.
absl::Status StartNewOutboxEpoch(Connection& connection);

}  // namespace inkwell::storage

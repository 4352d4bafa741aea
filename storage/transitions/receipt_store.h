// The tables of Transition receipts. Each entity type has receipts of its own, kept for ever.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string_view>

#include "inkwell/v1/transition.pb.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// A receipt that does not match its hash is an error, never an absent one.
using FoundReceipt = absl::StatusOr<std::optional<v1::TransitionReceipt>>;

FoundReceipt ReceiptOfOccurrence(Connection& connection, std::string_view entity_name,
                                 std::string_view occurrence_key);
FoundReceipt ReceiptOfCreation(Connection& connection, std::string_view entity_name,
                               std::string_view subject_id);

// Also records it as its subject's creation, if it is one.
absl::Status StoreReceipt(Connection& connection, std::string_view occurrence_key,
                          const v1::TransitionReceipt& receipt);

inline bool Creates(const v1::CommitTransitionRequest& commit) {
  return commit.write().subject_condition() ==
         v1::TransitionWrite::SUBJECT_CONDITION_MUST_BE_ABSENT;
}

}  // namespace inkwell::storage

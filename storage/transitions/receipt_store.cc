#include "storage/transitions/receipt_store.h"

#include "base/sha256.h"
#include "storage/definitions/own_module.h"

namespace inkwell::storage {
namespace {

const OwnModule& TransitionModule() {
  static const OwnModule kModule("inkwell.transitions/v1", {{R"(CREATE TABLE __inkwell_transitions (
    sequence INTEGER PRIMARY KEY,
    entity TEXT NOT NULL,
    occurrence TEXT NOT NULL,
    hash TEXT NOT NULL,
    receipt BLOB NOT NULL,
    UNIQUE (entity, occurrence)
) STRICT)",
                                                             R"(CREATE TABLE __inkwell_creations (
    entity TEXT NOT NULL,
    subject TEXT NOT NULL,
    sequence INTEGER NOT NULL REFERENCES __inkwell_transitions,
    PRIMARY KEY (entity, subject)
) STRICT, WITHOUT ROWID)"}});
  return kModule;
}

// `select` gives a receipt and its hash.
FoundReceipt ReadReceipt(Connection& connection, std::string_view select,
                         std::string_view entity_name, std::string_view key) {
  ABSL_ASSIGN_OR_RETURN(const bool installed, TransitionModule().IsInstalled(connection));
  if (!installed) return std::nullopt;
  ABSL_ASSIGN_OR_RETURN(Statement row, connection.Query(select, {entity_name, key}));
  ABSL_ASSIGN_OR_RETURN(const bool found, row.Step());
  if (!found) return std::nullopt;
  v1::TransitionReceipt receipt;
  if (Sha256Hex(row.bytes(0)) != row.bytes(1) || !receipt.ParseFromString(row.bytes(0))) {
    return kCorrupt("a stored Transition receipt is missing or does not match its hash");
  }
  return receipt;
}

}  // namespace

FoundReceipt ReceiptOfOccurrence(Connection& connection, std::string_view entity_name,
                                 std::string_view occurrence_key) {
  return ReadReceipt(
      connection,
      "SELECT receipt, hash FROM __inkwell_transitions WHERE entity = ?1 AND occurrence = ?2",
      entity_name, occurrence_key);
}

FoundReceipt ReceiptOfCreation(Connection& connection, std::string_view entity_name,
                               std::string_view subject_id) {
  return ReadReceipt(connection,
                     "SELECT receipt, hash FROM __inkwell_creations AS creation "
                     "LEFT JOIN __inkwell_transitions USING (sequence) "
                     "WHERE creation.entity = ?1 AND subject = ?2",
                     entity_name, subject_id);
}

absl::Status StoreReceipt(Connection& connection, std::string_view occurrence_key,
                          const v1::TransitionReceipt& receipt) {
  ABSL_RETURN_IF_ERROR(TransitionModule().Install(connection));
  const v1::CommitTransitionRequest& commit = receipt.commit();
  const std::string stored = receipt.SerializeAsString();
  ABSL_RETURN_IF_ERROR(
      connection
          .Run("INSERT INTO __inkwell_transitions VALUES (NULL, ?1, ?2, ?3, ?4)",
               {commit.entity_name(), occurrence_key, Sha256Hex(stored), BlobView{stored}})
          .status());
  if (!Creates(commit)) return absl::OkStatus();
  return connection
      .Run(
          "INSERT INTO __inkwell_creations SELECT entity, ?3, sequence "
          "FROM __inkwell_transitions WHERE entity = ?1 AND occurrence = ?2",
          {commit.entity_name(), occurrence_key, commit.operation().subject_id()})
      .status();
}

}  // namespace inkwell::storage

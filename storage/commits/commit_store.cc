#include "storage/commits/commit_store.h"

#include <optional>

#include "base/text.h"
#include "storage/definitions/own_module.h"
#include "storage/portable/document.h"

namespace inkwell::storage {
namespace {

constexpr std::string_view kItemKind = "item";
constexpr std::string_view kReceiptKind = "receipt";

const OwnModule& CommitModule() {
  static const OwnModule kModule("cohesive.storage.commits/v1",
                                 {{R"(CREATE TABLE "__cohesive_storage_commits_v1" (
    "target" TEXT NOT NULL,
    "partition" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "payload" TEXT NOT NULL,
    "token" TEXT NOT NULL,
    PRIMARY KEY ("target", "partition", "id", "kind")
) STRICT;)"}});
  return kModule;
}

// A statement that stands on the row's payload and token, if there is such a row.
absl::StatusOr<std::optional<Statement>> FindRow(Connection& connection, const v1::Address& address,
                                                 std::string_view kind) {
  ABSL_ASSIGN_OR_RETURN(const bool installed, CommitModule().IsInstalled(connection));
  if (!installed) return std::nullopt;
  ABSL_ASSIGN_OR_RETURN(
      Statement row,
      connection.Query("SELECT payload, token FROM __cohesive_storage_commits_v1 "
                       "WHERE target = ?1 AND \"partition\" = ?2 AND id = ?3 AND kind = ?4",
                       {address.target(), address.partition(), address.id(), kind}));
  ABSL_ASSIGN_OR_RETURN(const bool found, row.Step());
  if (!found) return std::nullopt;
  return std::optional<Statement>(std::move(row));
}

// Says whether the address was free.
absl::StatusOr<bool> InsertRow(Connection& connection, const v1::Address& address,
                               std::string_view kind, std::string_view payload,
                               std::string_view token) {
  return connection.Run(
      "INSERT INTO __cohesive_storage_commits_v1 VALUES (?1, ?2, ?3, ?4, ?5, ?6) "
      "ON CONFLICT DO NOTHING",
      {address.target(), address.partition(), address.id(), kind, payload, token});
}

// Says whether its precondition held.
absl::StatusOr<bool> ApplyWrite(Connection& connection, const Intent::Write& write,
                                std::string_view token) {
  const v1::Address& address = write.request->address();
  if (!write.request->has_expected_token()) {
    return InsertRow(connection, address, kItemKind, write.payload, token);
  }
  return connection.Run(
      "UPDATE __cohesive_storage_commits_v1 SET payload = ?4, token = ?5 "
      "WHERE target = ?1 AND \"partition\" = ?2 AND id = ?3 AND kind = 'item' AND token = ?6",
      {address.target(), address.partition(), address.id(), write.payload, token,
       write.request->expected_token()});
}

// Applies all writes, or none and gives the position of the first whose precondition fails.
absl::StatusOr<std::optional<size_t>> ApplyWrites(Connection& connection, const Intent& intent) {
  std::optional<size_t> failed;
  const auto apply = [&]() -> absl::Status {
    for (size_t i = 0; i < intent.writes.size(); ++i) {
      ABSL_ASSIGN_OR_RETURN(const bool held,
                            ApplyWrite(connection, intent.writes[i], intent.receipt.fingerprint()));
      if (held) continue;
      failed = i;
      return absl::AbortedError("");
    }
    return absl::OkStatus();
  };
  const absl::Status status = intent.writes.size() == 1 ? apply() : Atomically(connection, apply);
  if (!failed) {
    ABSL_RETURN_IF_ERROR(status);
  }
  return failed;
}

template <typename Response>
void Diagnose(Response& response, v1::Disposition disposition, std::string_view code,
              std::string_view location, std::string_view message) {
  response.set_disposition(disposition);
  v1::Diagnostic& diagnostic = *response.mutable_diagnostic();
  diagnostic.set_code(absl::StrCat("storage.commit.", code));
  diagnostic.set_location(location);
  diagnostic.set_message(message);
}

// Answers from the receipt at `address`, and says whether there is one.
template <typename Response>
absl::StatusOr<bool> AnswerFromReceipt(Connection& connection, const v1::Address& address,
                                       std::string_view fingerprint, Response& response) {
  ABSL_ASSIGN_OR_RETURN(const auto row, FindRow(connection, address, kReceiptKind));
  if (!row) return false;
  v1::Receipt& receipt = *response.mutable_receipt();
  ABSL_RETURN_IF_ERROR(DecodeReceipt(row->bytes(0), receipt));
  if (receipt.address().SerializeAsString() == address.SerializeAsString() &&
      (fingerprint.empty() || fingerprint == receipt.fingerprint())) {
    response.set_disposition(v1::DISPOSITION_REPLAYED);
  } else {
    response.clear_receipt();
    Diagnose(response, v1::DISPOSITION_IDENTITY_CONFLICT, "identity-conflict", "/receiptAddress",
             "another commit has used this receipt address");
  }
  return true;
}

}  // namespace

absl::Status Commit(Connection& connection, const Intent& intent, v1::CommitResponse& response) {
  if (!intent.guards_are_written) {
    Diagnose(response, v1::DISPOSITION_UNSUPPORTED, "query-guard", "/queryDependencies",
             "each query dependency needs a guard that is one of the writes");
    return absl::OkStatus();
  }
  const v1::Receipt& receipt = intent.receipt;
  ABSL_RETURN_IF_ERROR(CommitModule().Install(connection));
  ABSL_ASSIGN_OR_RETURN(const bool answered, AnswerFromReceipt(connection, receipt.address(),
                                                               receipt.fingerprint(), response));
  if (answered) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const std::optional<size_t> failed, ApplyWrites(connection, intent));
  if (failed) {
    const v1::Write& write = *intent.writes[*failed].request;
    Diagnose(response, v1::DISPOSITION_PRECONDITION_FAILED, "precondition",
             absl::StrCat("/writes/", *failed),
             absl::StrCat(
                 "the item \"", Excerpt(write.address().id()), "\" ",
                 write.has_expected_token() ? "is absent or has another token" : "exists already"));
    return absl::OkStatus();
  }
  response.set_disposition(v1::DISPOSITION_COMMITTED);
  *response.mutable_receipt() = receipt;
  return InsertRow(connection, receipt.address(), kReceiptKind, intent.receipt_payload,
                   receipt.fingerprint())
      .status();
}

absl::Status Reconcile(Connection& connection, const v1::ReconcileRequest& request,
                       v1::ReconcileResponse& response) {
  ABSL_RETURN_IF_ERROR(CheckAddress(request.receipt_address(), "receipt_address"));
  ABSL_ASSIGN_OR_RETURN(
      const bool answered,
      AnswerFromReceipt(connection, request.receipt_address(), request.fingerprint(), response));
  if (!answered) {
    Diagnose(
        response, v1::DISPOSITION_UNKNOWN, "unknown", "",
        "there is no receipt; an attempt may still be under way, so send the same commit again");
  }
  return absl::OkStatus();
}

absl::Status GetItem(Connection& connection, const v1::GetItemRequest& request,
                     v1::GetItemResponse& response) {
  ABSL_RETURN_IF_ERROR(CheckAddress(request.address(), "address"));
  ABSL_ASSIGN_OR_RETURN(const auto row, FindRow(connection, request.address(), kItemKind));
  if (!row) return absl::OkStatus();
  if (!IsUtf8(row->bytes(1))) return kCorrupt("the item's token is not UTF-8");
  response.mutable_item()->set_token(row->bytes(1));
  return DecodeDocument(row->bytes(0), *response.mutable_item()->mutable_value());
}

}  // namespace inkwell::storage

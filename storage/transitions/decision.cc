#include "storage/transitions/decision.h"

#include <absl/time/clock.h>

#include "base/text.h"
#include "storage/entities/read.h"
#include "storage/entities/registry.h"
#include "storage/entities/write.h"
#include "storage/transitions/fingerprint.h"
#include "storage/transitions/receipt_store.h"

namespace inkwell::storage {
namespace {

struct Conflict {
  v1::TransitionDisposition disposition;
  std::string_view code;
  std::string_view location;
  std::string_view message;
};

constexpr Conflict IdentityConflict(std::string_view location, std::string_view message) {
  return {v1::TRANSITION_DISPOSITION_IDENTITY_CONFLICT, "identity.conflict", location, message};
}

constexpr Conflict kOtherRequest =
    IdentityConflict("/request", "this occurrence has the receipt of another operation");
constexpr Conflict kOtherCommit =
    IdentityConflict("/commit", "this operation has the receipt of another commit");
constexpr Conflict kOtherIntent = IdentityConflict(
    "/request/intentFingerprint", "an operation with another intent has created the subject");
constexpr Conflict kOtherOutcome =
    IdentityConflict("/commit", "the subject was created with another state or result");
constexpr Conflict kSubjectExists{v1::TRANSITION_DISPOSITION_SUBJECT_STATE_CONFLICT,
                                  "subject.stateConflict", "/write/subjectCondition",
                                  "the subject exists already"};
constexpr Conflict kStaleToken{v1::TRANSITION_DISPOSITION_CONCURRENCY_CONFLICT,
                               "concurrency.conflict", "/write/expectedConcurrencyToken",
                               "the subject is absent or has another token"};

template <typename Response>
absl::Status Answer(Response& response, const Conflict& conflict) {
  response.set_disposition(conflict.disposition);
  v1::Diagnostic& diagnostic = *response.mutable_diagnostic();
  diagnostic.set_code(absl::StrCat("storage.entityTransition.operation.", conflict.code));
  diagnostic.set_location(conflict.location);
  diagnostic.set_message(conflict.message);
  return absl::OkStatus();
}

template <typename Response>
absl::Status Answer(Response& response, v1::TransitionDisposition disposition,
                    v1::TransitionReceipt receipt) {
  response.set_disposition(disposition);
  *response.mutable_receipt() = std::move(receipt);
  return absl::OkStatus();
}

template <typename Response>
absl::Status Replay(Response& response, v1::TransitionReceipt receipt) {
  return Answer(response, v1::TRANSITION_DISPOSITION_REPLAYED, std::move(receipt));
}

// Only a request without a receipt comes here, so that receipts outlast a change of the mapping.
template <typename Request>
absl::StatusOr<std::shared_ptr<const Mapping>> SubjectMapping(Connection& connection,
                                                              const Request& request) {
  ABSL_ASSIGN_OR_RETURN(auto mapping, GetMapping(connection, request.entity_name()));
  const std::string& type = request.operation().subject_type();
  if (type == mapping->shape_id()) return mapping;
  return kInvalidRequest("operation.subject_type is \"", Excerpt(type),
                         "\", but the mapping's shape id is \"", Excerpt(mapping->shape_id()),
                         "\"");
}

template <typename Request, typename Response>
absl::Status AnswerNotFound(Connection& connection, const Request& request, Response& response) {
  response.set_disposition(v1::TRANSITION_DISPOSITION_NOT_FOUND);
  return SubjectMapping(connection, request).status();
}

// Steps 3 to 5.
absl::Status WriteSubject(Connection& connection, const v1::CommitTransitionRequest& request,
                          const TransitionIdentity& identity,
                          v1::CommitTransitionResponse& response) {
  ABSL_ASSIGN_OR_RETURN(const auto mapping, SubjectMapping(connection, request));
  if (Creates(request) && !request.write().entity().token().empty()) {
    return kInvalidRequest("MUST_BE_ABSENT takes no write.entity.token");
  }
  v1::EntityWrite write;
  *write.mutable_entity() = request.write().entity();
  if (!Creates(request)) write.set_expected_token(request.write().expected_token());
  ABSL_ASSIGN_OR_RETURN(const EncodedWrite encoded, EncodedWrite::For(*mapping, write));
  if (encoded.id() != request.operation().subject_id()) {
    return kInvalidRequest("operation.subject_id is not the entity's id, \"", Excerpt(encoded.id()),
                           "\"");
  }
  if (Creates(request)) {
    ABSL_ASSIGN_OR_RETURN(const bool exists, EntityExists(connection, *mapping, encoded.id()));
    if (exists) return Answer(response, kSubjectExists);
  }

  v1::TransitionReceipt receipt;
  const absl::Status written = encoded.Apply(connection, *receipt.mutable_entity());
  if (kConcurrencyConflict.Is(written)) return Answer(response, kStaleToken);
  ABSL_RETURN_IF_ERROR(written);

  *receipt.mutable_commit() = request;
  receipt.set_committed_at(
      absl::FormatTime("%Y-%m-%dT%H:%M:%E7SZ", absl::Now(), absl::UTCTimeZone()));
  receipt.set_request_fingerprint(identity.request_fingerprint);
  receipt.set_intent_fingerprint(identity.intent_fingerprint);
  receipt.set_commit_fingerprint(identity.commit_fingerprint);
  ABSL_RETURN_IF_ERROR(StoreReceipt(connection, identity.occurrence_key, receipt));
  return Answer(response, v1::TRANSITION_DISPOSITION_COMMITTED, std::move(receipt));
}

}  // namespace

absl::Status CommitTransition(Connection& connection, const v1::CommitTransitionRequest& request,
                              const TransitionIdentity& identity,
                              v1::CommitTransitionResponse& response) {
  ABSL_ASSIGN_OR_RETURN(auto earlier, ReceiptOfOccurrence(connection, request.entity_name(),
                                                          identity.occurrence_key));
  if (earlier) {
    if (earlier->request_fingerprint() != identity.request_fingerprint) {
      return Answer(response, kOtherRequest);
    }
    if (earlier->commit_fingerprint() != identity.commit_fingerprint) {
      return Answer(response, kOtherCommit);
    }
    return Replay(response, *std::move(earlier));
  }
  if (Creates(request)) {
    ABSL_ASSIGN_OR_RETURN(earlier, ReceiptOfCreation(connection, request.entity_name(),
                                                     request.operation().subject_id()));
  }
  if (earlier) {
    if (earlier->intent_fingerprint() != identity.intent_fingerprint) {
      return Answer(response, kOtherIntent);
    }
    if (!SameOutcome(earlier->commit(), request)) return Answer(response, kOtherOutcome);
    return Replay(response, *std::move(earlier));
  }
  return WriteSubject(connection, request, identity, response);
}

absl::Status FindTransition(Connection& connection, const v1::FindTransitionRequest& request,
                            const TransitionIdentity& identity,
                            v1::FindTransitionResponse& response) {
  ABSL_ASSIGN_OR_RETURN(auto receipt, ReceiptOfOccurrence(connection, request.entity_name(),
                                                          identity.occurrence_key));
  if (!receipt) return AnswerNotFound(connection, request, response);
  if (receipt->request_fingerprint() != identity.request_fingerprint) {
    return Answer(response, kOtherRequest);
  }
  return Replay(response, *std::move(receipt));
}

absl::Status FindCreation(Connection& connection, const v1::FindCreationRequest& request,
                          const TransitionIdentity& identity, v1::FindCreationResponse& response) {
  ABSL_ASSIGN_OR_RETURN(auto receipt, ReceiptOfCreation(connection, request.entity_name(),
                                                        request.operation().subject_id()));
  if (!receipt) return AnswerNotFound(connection, request, response);
  if (receipt->intent_fingerprint() != identity.intent_fingerprint) {
    return Answer(response, kOtherIntent);
  }
  return Replay(response, *std::move(receipt));
}

}  // namespace inkwell::storage

// The named causes of failure. The reasons are part of the API: docs/reference/errors.md lists
// them.
#pragma once

#include "base/error.h"

namespace inkwell::storage {

using Code = absl::StatusCode;

// The request is wrong.
inline constexpr ErrorKind kInvalidRequest{Code::kInvalidArgument, "INVALID_REQUEST"};
inline constexpr ErrorKind kInvalidSql{Code::kInvalidArgument, "INVALID_SQL"};
inline constexpr ErrorKind kInvalidBinding{Code::kInvalidArgument, "INVALID_BINDING"};
inline constexpr ErrorKind kInvalidValue{Code::kInvalidArgument, "INVALID_VALUE"};
inline constexpr ErrorKind kInexactSql{Code::kInvalidArgument, "INEXACT_SQL"};
inline constexpr ErrorKind kInvalidPlan{Code::kInvalidArgument, "INVALID_PLAN"};
inline constexpr ErrorKind kWriteInRead{Code::kInvalidArgument, "WRITE_IN_READ"};
inline constexpr ErrorKind kUnknownSavepoint{Code::kInvalidArgument, "UNKNOWN_SAVEPOINT"};
inline constexpr ErrorKind kForbiddenSql{Code::kPermissionDenied, "FORBIDDEN_SQL"};
inline constexpr ErrorKind kRoleTooLow{Code::kPermissionDenied, "ROLE_TOO_LOW"};
inline constexpr ErrorKind kReservedTarget{Code::kPermissionDenied, "RESERVED_TARGET"};

// The data says no.
inline constexpr ErrorKind kUnknownTemplate{Code::kNotFound, "UNKNOWN_TEMPLATE"};
inline constexpr ErrorKind kTemplateExists{Code::kAlreadyExists, "TEMPLATE_EXISTS"};
inline constexpr ErrorKind kKeyReused{Code::kAlreadyExists, "KEY_REUSED"};
inline constexpr ErrorKind kAlreadyCommitted{Code::kAlreadyExists, "ALREADY_COMMITTED"};
inline constexpr ErrorKind kUniqueViolation{Code::kAlreadyExists, "UNIQUE_VIOLATION"};
inline constexpr ErrorKind kConstraintViolation{Code::kFailedPrecondition, "CONSTRAINT_VIOLATION"};
inline constexpr ErrorKind kExpectationFailed{Code::kFailedPrecondition, "EXPECTATION_FAILED"};
inline constexpr ErrorKind kNeedsFullDurability{Code::kFailedPrecondition, "NEEDS_FULL_DURABILITY"};
inline constexpr ErrorKind kBrokenForeignKeys{Code::kFailedPrecondition, "BROKEN_FOREIGN_KEYS"};
inline constexpr ErrorKind kSchemaDiffers{Code::kFailedPrecondition, "SCHEMA_DIFFERS"};
inline constexpr ErrorKind kBrokenContract{Code::kDataLoss, "BROKEN_CONTRACT"};

// Entities.
inline constexpr ErrorKind kUnknownEntityType{Code::kNotFound, "UNKNOWN_ENTITY_TYPE"};
inline constexpr ErrorKind kMappingExists{Code::kAlreadyExists, "MAPPING_EXISTS"};
inline constexpr ErrorKind kEntityExists{Code::kAlreadyExists, "ENTITY_EXISTS"};
inline constexpr ErrorKind kConcurrencyConflict{Code::kAborted, "CONCURRENCY_CONFLICT"};
inline constexpr ErrorKind kShapeMismatch{Code::kFailedPrecondition, "SHAPE_MISMATCH"};
inline constexpr ErrorKind kAmbiguousShape{Code::kFailedPrecondition, "AMBIGUOUS_SHAPE"};
inline constexpr ErrorKind kAmbiguousEntity{Code::kFailedPrecondition, "AMBIGUOUS_ENTITY"};
inline constexpr ErrorKind kBatchTooLarge{Code::kResourceExhausted, "BATCH_TOO_LARGE"};
inline constexpr ErrorKind kReadOnlyDaemon{Code::kFailedPrecondition, "READ_ONLY_DAEMON"};

// A module's history disagrees with its plan.
inline constexpr ErrorKind kInvalidHistory{Code::kFailedPrecondition, "INVALID_HISTORY"};
inline constexpr ErrorKind kAheadOfPlan{Code::kFailedPrecondition, "AHEAD_OF_PLAN"};
inline constexpr ErrorKind kChangedMigration{Code::kFailedPrecondition, "CHANGED_MIGRATION"};

// The outbox.
inline constexpr ErrorKind kEmissionExists{Code::kAlreadyExists, "EMISSION_EXISTS"};
inline constexpr ErrorKind kIdentityConflict{Code::kAlreadyExists, "IDENTITY_CONFLICT"};
inline constexpr ErrorKind kUnknownConsumer{Code::kNotFound, "UNKNOWN_CONSUMER"};
inline constexpr ErrorKind kUnknownOutbox{Code::kNotFound, "UNKNOWN_OUTBOX"};
inline constexpr ErrorKind kCursorPruned{Code::kOutOfRange, "CURSOR_PRUNED"};
inline constexpr ErrorKind kCursorAhead{Code::kOutOfRange, "CURSOR_AHEAD"};
inline constexpr ErrorKind kWrongEpoch{Code::kFailedPrecondition, "WRONG_EPOCH"};
inline constexpr ErrorKind kUnsupportedFormat{Code::kFailedPrecondition, "UNSUPPORTED_FORMAT"};
inline constexpr ErrorKind kEnvelopesTooLarge{Code::kResourceExhausted, "ENVELOPES_TOO_LARGE"};

// A limit.
inline constexpr ErrorKind kSqlTooLarge{Code::kResourceExhausted, "SQL_TOO_LARGE"};
inline constexpr ErrorKind kValueTooLarge{Code::kResourceExhausted, "VALUE_TOO_LARGE"};
inline constexpr ErrorKind kResponseTooLarge{Code::kResourceExhausted, "RESPONSE_TOO_LARGE"};
inline constexpr ErrorKind kQueueFull{Code::kResourceExhausted, "QUEUE_FULL"};
inline constexpr ErrorKind kTooManySnapshots{Code::kResourceExhausted, "TOO_MANY_SNAPSHOTS"};
inline constexpr ErrorKind kTooManySavepoints{Code::kResourceExhausted, "TOO_MANY_SAVEPOINTS"};
inline constexpr ErrorKind kTooManyCalls{Code::kResourceExhausted, "TOO_MANY_CALLS"};
inline constexpr ErrorKind kTempFilesTooLarge{Code::kResourceExhausted, "TEMP_FILES_TOO_LARGE"};
inline constexpr ErrorKind kOutOfMemory{Code::kResourceExhausted, "OUT_OF_MEMORY"};
inline constexpr ErrorKind kDiskFull{Code::kResourceExhausted, "DISK_FULL"};
inline constexpr ErrorKind kTransactionTimedOut{Code::kAborted, "TRANSACTION_TIMED_OUT"};
inline constexpr ErrorKind kNotCommitted{Code::kAborted, "NOT_COMMITTED"};
inline constexpr ErrorKind kSnapshotTooOld{Code::kAborted, "SNAPSHOT_TOO_OLD"};

// Cancelling a call.
inline constexpr ErrorKind kCancelledByOperator{Code::kCancelled, "CANCELLED_BY_OPERATOR"};
inline constexpr ErrorKind kUnknownActivity{Code::kNotFound, "UNKNOWN_ACTIVITY"};
inline constexpr ErrorKind kAlreadyCommitting{Code::kFailedPrecondition, "ALREADY_COMMITTING"};

// The file or the machine.
inline constexpr ErrorKind kCannotOpen{Code::kFailedPrecondition, "CANNOT_OPEN"};
inline constexpr ErrorKind kBusy{Code::kUnavailable, "BUSY"};
inline constexpr ErrorKind kWriterHalted{Code::kUnavailable, "WRITER_HALTED"};
inline constexpr ErrorKind kIoError{Code::kUnavailable, "IO_ERROR"};
inline constexpr ErrorKind kCorrupt{Code::kDataLoss, "CORRUPT"};
inline constexpr ErrorKind kInternal{Code::kInternal, "INTERNAL"};

// A refusal that names the flag behind the limit, in its message and its metadata.
inline absl::Status PastLimit(const ErrorKind& kind, std::string_view what, std::string_view flag,
                              size_t limit) {
  return WithMetadata(kind(what, " (--", flag, " is ", limit, ")"), "limit", flag);
}

}  // namespace inkwell::storage

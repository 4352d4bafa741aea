#include "storage/sqlite/result_code.h"

#include <sqlite3.h>

#include <cerrno>
#include <system_error>

#include "storage/errors.h"
#include "storage/hooks/temp_files.h"

namespace inkwell::storage {
namespace {

std::string_view ConstraintName(int code, std::string_view message) {
  switch (code) {
    case SQLITE_CONSTRAINT_CHECK:
      return "check";
    case SQLITE_CONSTRAINT_DATATYPE:
      return "datatype";
    case SQLITE_CONSTRAINT_FOREIGNKEY:
      return "foreign_key";
    case SQLITE_CONSTRAINT_NOTNULL:
      return "not_null";
    case SQLITE_CONSTRAINT_PRIMARYKEY:
    case SQLITE_CONSTRAINT_ROWID:
      return "primary_key";
    case SQLITE_CONSTRAINT_TRIGGER:  // SQLite runs a key's RESTRICT as a trigger.
      return message == "FOREIGN KEY constraint failed" ? "foreign_key" : "trigger";
    case SQLITE_CONSTRAINT_UNIQUE:
      return "unique";
    default:
      return "other";
  }
}

}  // namespace

absl::Status ConstraintFailure(const ErrorKind& kind, std::string_view message, int code) {
  return WithMetadata(kind.With(message, code), "constraint", ConstraintName(code, message));
}

absl::Status StatusOfResultCode(int code, std::string_view message, int system_error,
                                const Settings& settings) {
  switch (code) {
    case SQLITE_CONSTRAINT_UNIQUE:
    case SQLITE_CONSTRAINT_PRIMARYKEY:
    case SQLITE_CONSTRAINT_ROWID:
      return ConstraintFailure(kUniqueViolation, message, code);
    case kTempFilesFullCode:
      return PastLimit(kTempFilesTooLarge, "the running statements need too much temporary space",
                       "max-temp-size", settings.max_temp_size);
    case SQLITE_IOERR_WRITE:
    case SQLITE_IOERR_SHMSIZE:
      if (system_error == ENOSPC || system_error == EDQUOT || system_error == EFBIG) {
        return kDiskFull.With("the disk or a quota is full", code);
      }
      break;
    default:
      break;
  }
  switch (code & 0xFF) {
    case SQLITE_ERROR:
    case SQLITE_RANGE:
    case SQLITE_LOCKED:
      return kInvalidSql.With(message, code);
    case SQLITE_MISMATCH:
      return kInvalidValue.With(message, code);
    case SQLITE_AUTH:
      return kForbiddenSql.With(message, code);
    case SQLITE_CONSTRAINT:
      return ConstraintFailure(kConstraintViolation, message, code);
    case SQLITE_TOOBIG:
      return PastLimit(kValueTooLarge, "a value or row is too large", "max-value-size",
                       settings.max_value_size);
    case SQLITE_NOMEM:
      return PastLimit(kOutOfMemory, "the running statements need too much memory",
                       "max-sql-memory", settings.max_sql_memory);
    case SQLITE_FULL:
      return kDiskFull.With(message, code);
    case SQLITE_BUSY:
    case SQLITE_PROTOCOL:
      return kBusy.With("another process holds a lock on the database", code);
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      return kCorrupt.With(message, code);
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
      return kIoError.With(
          absl::StrCat(message, ": ", std::generic_category().message(system_error)), code);
    case SQLITE_READONLY:
    case SQLITE_PERM:
      return kIoError.With(message, code);
    default:
      return kInternal.With(message, code);
  }
}

}  // namespace inkwell::storage

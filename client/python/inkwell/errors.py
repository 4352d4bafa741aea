"""The exceptions of DB-API 2.0. docs/reference/errors.md lists the reasons."""


class Warning(Exception):
    """DB-API asks for this class. Nothing raises it."""


class Error(Exception):
    reason: str = ""
    metadata: dict[str, str] = {}
    sqlite_errorcode: int = 0

    @property
    def outcome_unknown(self) -> bool:
        """Whether a write may or may not have been committed."""
        return self.reason == "OUTCOME_UNKNOWN"

    @property
    def transient(self) -> bool:
        """Whether nothing was changed, and the statement or transaction may succeed next time."""
        return self.reason in _TRANSIENT


class InterfaceError(Error):
    pass


class DatabaseError(Error):
    pass


class DataError(DatabaseError):
    pass


class OperationalError(DatabaseError):
    pass


class IntegrityError(DatabaseError):
    pass


class InternalError(DatabaseError):
    pass


class ProgrammingError(DatabaseError):
    pass


class NotSupportedError(DatabaseError):
    pass


_TRANSIENT = frozenset(
    [
        "BUSY",
        "QUEUE_FULL",
        "SHUTTING_DOWN",
        "SNAPSHOT_TOO_OLD",
        "TIMED_OUT",
        "TOO_MANY_CALLS",
        "TOO_MANY_SNAPSHOTS",
        "TRANSACTION_FAILED",
        "TRANSACTION_TIMED_OUT",
        "UNAVAILABLE",
    ]
)

# As in sqlite3, SQL that does not compile is an OperationalError.
_CLASS_OF_REASON: dict[str, type[Error]] = {
    "BROKEN_CONTRACT": DataError,
    "BROKEN_FOREIGN_KEYS": IntegrityError,
    "CONCURRENCY_CONFLICT": IntegrityError,
    "CONSTRAINT_VIOLATION": IntegrityError,
    "CORRUPT": DatabaseError,
    "EXPECTATION_FAILED": IntegrityError,
    "INTERNAL": InternalError,
    "INVALID_SQL": OperationalError,
    "INVALID_VALUE": DataError,
    "VALUE_TOO_LARGE": DataError,
}
_INVALID_ARGUMENT, _ALREADY_EXISTS = 3, 6
_CLASS_OF_STATUS: dict[int, type[Error]] = {
    _INVALID_ARGUMENT: ProgrammingError,
    _ALREADY_EXISTS: IntegrityError,
}


def error_of(
    reason: str, message: str, status: int, sqlite_code: int, metadata: dict[str, str]
) -> Error:
    kind = _CLASS_OF_REASON.get(reason) or _CLASS_OF_STATUS.get(status, OperationalError)
    error = kind(f"{reason}: {message}")
    error.reason, error.metadata, error.sqlite_errorcode = reason, metadata, sqlite_code
    return error


def misuse(message: str, reason: str = "INVALID_REQUEST") -> Error:
    return error_of(reason, message, _INVALID_ARGUMENT, 0, {})

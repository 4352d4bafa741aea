"""The constants, constructors and type objects that DB-API 2.0 asks a module for."""

import re
from datetime import date, datetime, time

apilevel = "2.0"
paramstyle = "qmark"
threadsafety = 1

PARSE_DECLTYPES = 1
sqlite_version_info = (3, 53, 4)  # The oldest that a daemon can have.

Binary = bytes
Date = date
Time = time
Timestamp = datetime
DateFromTicks = date.fromtimestamp


def TimestampFromTicks(ticks: float) -> datetime:
    return datetime.fromtimestamp(ticks).astimezone()


def TimeFromTicks(ticks: float) -> time:
    return datetime.fromtimestamp(ticks).time()


class _Types:
    """Equal to the type, in a cursor's description, of the columns that it stands for."""

    def __init__(self, pattern: str) -> None:
        self._pattern = re.compile(pattern, re.IGNORECASE)

    def __eq__(self, declared: object) -> bool:
        return isinstance(declared, str) and self._pattern.search(declared) is not None

    def __hash__(self) -> int:
        return hash(self._pattern)


STRING = _Types("CHAR|CLOB|TEXT")
BINARY = _Types("BLOB")
NUMBER = _Types("INT|REAL|FLOA|DOUB|NUMERIC|DECIMAL")
DATETIME = _Types("DATE|TIME|INSTANT")
ROWID = _Types("^INTEGER$")

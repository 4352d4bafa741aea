"""The Python driver of Inkwell, a daemon that serves one SQLite file. See docs/guides/python.md."""

import pkgutil

from inkwell import _native
from inkwell._channels import Tls, disconnect
from inkwell.blocking import Connection, Cursor, connect
from inkwell.calls import Call, delete_template, list_templates, migrate, register_template
from inkwell.commits import Address, Commit, get_item, reconcile
from inkwell.dbapi import (
    BINARY,
    DATETIME,
    NUMBER,
    PARSE_DECLTYPES,
    ROWID,
    STRING,
    Binary,
    Date,
    DateFromTicks,
    Time,
    TimeFromTicks,
    Timestamp,
    TimestampFromTicks,
    apilevel,
    paramstyle,
    sqlite_version_info,
    threadsafety,
)
from inkwell.entities import Entities, Stored, register_entity
from inkwell.errors import (
    DatabaseError,
    DataError,
    Error,
    IntegrityError,
    InterfaceError,
    InternalError,
    NotSupportedError,
    OperationalError,
    ProgrammingError,
    Warning,
)
from inkwell.outbox import Delivery, Envelope
from inkwell.rows import Row
from inkwell.transaction import ResultOf, Transaction
from inkwell.values import register_adapter, register_converter

__all__ = [
    "Address",
    "BINARY",
    "Binary",
    "Call",
    "Commit",
    "Connection",
    "Cursor",
    "DATETIME",
    "DataError",
    "DatabaseError",
    "Date",
    "DateFromTicks",
    "Delivery",
    "Entities",
    "Envelope",
    "Error",
    "IntegrityError",
    "InterfaceError",
    "InternalError",
    "NUMBER",
    "NotSupportedError",
    "OperationalError",
    "PARSE_DECLTYPES",
    "ProgrammingError",
    "ROWID",
    "ResultOf",
    "Row",
    "STRING",
    "Stored",
    "Time",
    "TimeFromTicks",
    "Timestamp",
    "TimestampFromTicks",
    "Tls",
    "Transaction",
    "Warning",
    "apilevel",
    "connect",
    "delete_template",
    "disconnect",
    "get_item",
    "list_templates",
    "migrate",
    "paramstyle",
    "reconcile",
    "register_adapter",
    "register_converter",
    "register_entity",
    "register_template",
    "sqlite_version_info",
    "threadsafety",
]
__version__ = _native.version

# The stubs that protoc generates are in inkwell.v1, in another folder.
__path__ = pkgutil.extend_path(__path__, __name__)

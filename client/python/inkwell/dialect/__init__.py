"""SQLAlchemy's dialect for `inkwell://`, on top of its SQLite one, whose name it keeps."""

from types import ModuleType
from typing import Any, cast

from sqlalchemy import Connection, PoolProxiedConnection, pool, util
from sqlalchemy.dialects.sqlite.base import SQLiteDialect, SQLiteExecutionContext
from sqlalchemy.engine import URL, reflection
from sqlalchemy.engine.interfaces import ReflectedColumn
from sqlalchemy.util.concurrency import await_

import inkwell
from inkwell._session import Parameters
from inkwell._sql import Kind
from inkwell._waiting import Suspending, complete
from inkwell.dialect import compiler, types

# The kinds of statement that begin a transaction, and so take the writer.
_BEGINS_AT: dict[str, tuple[Kind, ...]] = {
    "AUTOCOMMIT": (),
    "READ COMMITTED": ("rows", "schema"),
    "SERIALIZABLE": ("rows", "schema", "other"),
}


def _take_writer(connection: inkwell.Connection | PoolProxiedConnection) -> None:
    if not connection.autocommit and not connection.in_transaction:
        connection.executescript("BEGIN")


class _Context(SQLiteExecutionContext):
    def pre_exec(self) -> None:
        if getattr(self.compiled, "locks_rows", False):
            _take_writer(self._dbapi_connection)

    def create_server_side_cursor(self) -> Any:
        return inkwell.Cursor(self.root_connection.connection.driver_connection)  # type: ignore[arg-type]


class InkwellDialect(SQLiteDialect):
    driver = "inkwell"
    supports_statement_cache = True
    supports_native_decimal = True
    supports_sane_rowcount_returning = True
    supports_server_side_cursors = True
    returns_native_bytes = True

    colspecs = types.COLSPECS
    execution_ctx_cls = _Context
    statement_compiler = compiler.ExactCompiler
    type_compiler_cls = compiler.ExactTypeCompiler

    @classmethod
    def import_dbapi(cls) -> ModuleType:
        return inkwell

    @classmethod
    def get_async_dialect_cls(cls, url: URL) -> type["AsyncInkwellDialect"]:
        return AsyncInkwellDialect

    def create_connect_args(self, url: URL) -> tuple[list[str], dict[str, Any]]:
        query: dict[str, Any] = dict(url.query)
        options: dict[str, Any] = {"token": url.password or ""}
        names = ("ca_file", "certificate_file", "key_file")
        files = {name: query.pop(name) for name in names if name in query}
        if util.asbool(query.pop("tls", bool(files))):
            options["tls"] = inkwell.Tls(**files)
        for name, value in query.items():
            options[name] = float(value) if name == "timeout" else util.asbool(value)
        host = f"[{url.host}]" if ":" in (url.host or "") else url.host
        if host and not url.port:
            raise ValueError("the URL is inkwell:///SOCKET or inkwell://:TOKEN@HOST:PORT")
        return [f"{host}:{url.port}" if host else f"unix:{url.database or 'inkwell.sock'}"], options

    def connect(self, *arguments: Any, **options: Any) -> Any:
        connection = self._new_connection(arguments[0], options)
        connection._complete(connection._reach_daemon())
        self.set_isolation_level(connection, "READ COMMITTED")
        return connection

    def _new_connection(self, address: str, options: Any) -> inkwell.Connection:
        return inkwell.Connection(address, options)

    def _get_server_version_info(self, connection: Connection) -> tuple[int, ...]:
        version: str = connection.exec_driver_sql("SELECT sqlite_version()").scalar_one()
        return tuple(map(int, version.split(".")))

    def get_isolation_level_values(self, dbapi_connection: Any) -> list[Any]:
        return list(_BEGINS_AT)

    def set_isolation_level(self, dbapi_connection: Any, level: str) -> None:
        dbapi_connection._session.begins_at = _BEGINS_AT[level]

    def get_isolation_level(self, dbapi_connection: Any) -> Any:
        serial = dbapi_connection._session.begins_at == _BEGINS_AT["SERIALIZABLE"]
        return "SERIALIZABLE" if serial else "READ COMMITTED"

    def detect_autocommit_setting(self, dbapi_conn: Any) -> bool:
        return bool(dbapi_conn.autocommit)

    def do_savepoint(self, connection: Connection, name: str) -> None:
        """Outside a transaction, releasing the savepoint would commit."""
        _take_writer(connection.connection)
        super().do_savepoint(connection, name)

    def is_disconnect(self, e: Exception, connection: Any, cursor: Any) -> bool:
        return isinstance(e, inkwell.Error) and e.reason == "CONNECTION_CLOSED"

    @reflection.cache
    def get_table_names(self, connection: Connection, *arguments: Any, **kw: Any) -> list[str]:
        """Without Inkwell's own, which Alembic would otherwise offer to drop."""
        own = ("__inkwell_", "__cohesive_", "_litestream_")
        names = super().get_table_names(connection, *arguments, **kw)
        return [name for name in names if not name.startswith(own)]

    @reflection.cache
    def get_columns(
        self, connection: Connection, table_name: str, schema: Any = None, **kw: Any
    ) -> list[ReflectedColumn]:
        columns: list[ReflectedColumn] = super().get_columns(connection, table_name, schema, **kw)
        if not columns:
            return columns
        quote = self.identifier_preparer.quote_identifier
        names = ", ".join(quote(column["name"]) for column in columns)
        with connection.exec_driver_sql(f"SELECT {names} FROM {quote(table_name)} LIMIT 0") as rows:
            for column, described in zip(columns, rows.cursor.description, strict=True):
                column["type"] = types.reflected(column["type"], cast(str, described[1]))
        return columns


class _BufferedCursor(inkwell.Cursor):
    """SQLAlchemy fetches an async result where it cannot wait, so its rows must have arrived."""

    async def _execute(self, sql: str, parameters: Parameters) -> None:
        await super()._execute(sql, parameters)
        if self._pages:
            await self._pages.buffer()

    def fetchone(self) -> Any:
        return self._reversed_rows.pop() if complete(self._has_rows()) else None

    def fetchmany(self, size: int | None = None) -> list[Any]:
        return complete(self._fetch(self.arraysize if size is None else size))

    def fetchall(self) -> list[Any]:
        return complete(self._fetch(None))

    async def _async_soft_close(self) -> None:
        """SQLAlchemy asks for this, and there is nothing to free."""


class _GreenletConnection(inkwell.Connection):
    """Looks as if it blocked, while SQLAlchemy's greenlet lets the event loop go on."""

    _waiter = Suspending
    _complete = staticmethod(cast(Any, await_))

    def cursor(self) -> inkwell.Cursor:
        return _BufferedCursor(self)


class AsyncInkwellDialect(InkwellDialect):
    is_async = True
    has_terminate = True
    supports_statement_cache = True

    @classmethod
    def get_pool_class(cls, url: URL) -> type[pool.Pool]:
        return pool.AsyncAdaptedQueuePool

    def _new_connection(self, address: str, options: Any) -> inkwell.Connection:
        return _GreenletConnection(address, options)

    def do_terminate(self, dbapi_connection: Any) -> None:
        dbapi_connection._session.terminate()

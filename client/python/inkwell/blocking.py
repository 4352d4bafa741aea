"""The connection and the cursor of DB-API 2.0, with the habits of sqlite3."""

from collections.abc import Iterable, Iterator
from typing import Any, Self, Unpack

from inkwell import _native, outbox, relations
from inkwell._base import ArrowSource, BaseConnection, BaseCursor
from inkwell._channels import Options
from inkwell._session import Parameters
from inkwell._waiting import Blocking, complete
from inkwell.calls import Call


def connect(address: str = "unix:inkwell.sock", **options: Unpack[Options]) -> "Connection":
    """Connections are cheap, and share their streams. Use each from one thread at a time."""
    connection = Connection(address, options)
    connection._complete(connection._reach_daemon())
    return connection


class Connection(BaseConnection):
    _waiter = Blocking
    _complete = staticmethod(complete)

    def cursor(self) -> "Cursor":
        return Cursor(self)

    def execute(self, sql: str, parameters: Parameters = (), /) -> "Cursor":
        return self.cursor().execute(sql, parameters)

    def executemany(self, sql: str, rows: Iterable[Parameters], /) -> "Cursor":
        return self.cursor().executemany(sql, rows)

    def executescript(self, sql: str, /) -> "Cursor":
        return self.cursor().executescript(sql)

    def insert_arrow(self, table: str, source: ArrowSource, /) -> int:
        """Inserts a data frame or an Arrow table, by its columns' names, as executemany would."""
        return self._complete(self._session.insert_arrow(table, source))

    def commit(self) -> None:
        self._complete(self._session.commit())

    def rollback(self) -> None:
        self._complete(self._session.rollback())

    def close(self) -> None:
        """Rolls back what has not been committed."""
        self._complete(self._session.close())

    def run[T](self, call: Call[T], /) -> T:
        """Makes one of Inkwell's own calls, as a transaction of its own."""
        return self._complete(self._run(call))

    def subscribe(self, consumer: str, /) -> Iterator[outbox.Delivery]:
        """The entries that the consumer has not acknowledged, and then each as it commits."""
        deliveries = self._deliveries(consumer)
        try:
            while True:
                yield self._complete(deliveries.asend(None))
        finally:
            self._complete(deliveries.aclose())

    def query(
        self,
        relation: relations.Relation,
        parameters: dict[str, Any] | None = None,
        after: bytes | None = None,
    ) -> relations.Page:
        return self._complete(self._query(relation, parameters, after))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        """Commits, or rolls back after an exception. As in sqlite3, it does not close."""
        self._complete(self._end_block(failed=kind is not None))


class Cursor(BaseCursor):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self.connection = connection
        self._complete = connection._complete

    def execute(self, sql: str, parameters: Parameters = (), /) -> Self:
        self._complete(self._execute(sql, parameters))
        return self

    def executemany(self, sql: str, rows: Iterable[Parameters], /) -> Self:
        """Changes all of the rows or none."""
        self._complete(self._execute_many(sql, rows))
        return self

    def executescript(self, sql: str, /) -> Self:
        """Commits an open transaction, and then runs the statements as they are written."""
        self._complete(self._execute_script(sql))
        return self

    def fetchone(self) -> Any:
        if self._has_rows_at_hand() or self._complete(self._has_rows()):
            return self._reversed_rows.pop()
        return None

    def fetchmany(self, size: int | None = None) -> list[Any]:
        return self._complete(self._fetch(self.arraysize if size is None else size))

    def fetchall(self) -> list[Any]:
        return self._complete(self._fetch(None))

    def fetch_arrow(self) -> _native.ArrowTable:
        """All rows, for anything that takes Arrow's C stream: pandas, Polars, DuckDB, PyArrow."""
        return self._complete(self._fetch_arrow())

    def close(self) -> None:
        self._close()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        if not self._reversed_rows and not self._complete(self._has_rows()):
            raise StopIteration
        return self._reversed_rows.pop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

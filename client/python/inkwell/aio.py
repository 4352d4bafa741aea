"""The same as the package's own connection, for asyncio. Tasks share messages and commits."""

from collections.abc import AsyncIterator, Iterable
from typing import Any, Self, Unpack

from inkwell import _native, outbox, relations
from inkwell._base import ArrowSource, BaseConnection, BaseCursor
from inkwell._channels import Options
from inkwell._session import Parameters
from inkwell._waiting import Suspending
from inkwell.calls import Call


async def connect(address: str = "unix:inkwell.sock", **options: Unpack[Options]) -> "Connection":
    """Connections are cheap, so open one for each task."""
    connection = Connection(address, options)
    await connection._reach_daemon()
    return connection


class Connection(BaseConnection):
    _waiter = Suspending

    def cursor(self) -> "Cursor":
        return Cursor(self)

    async def execute(self, sql: str, parameters: Parameters = (), /) -> "Cursor":
        cursor = Cursor(self)
        await cursor._execute(sql, parameters)
        return cursor

    async def executemany(self, sql: str, rows: Iterable[Parameters], /) -> "Cursor":
        return await Cursor(self).executemany(sql, rows)

    async def executescript(self, sql: str, /) -> "Cursor":
        return await Cursor(self).executescript(sql)

    async def insert_arrow(self, table: str, source: ArrowSource, /) -> int:
        return await self._session.insert_arrow(table, source)

    async def commit(self) -> None:
        await self._session.commit()

    async def rollback(self) -> None:
        await self._session.rollback()

    async def close(self) -> None:
        await self._session.close()

    async def run[T](self, call: Call[T], /) -> T:
        return await self._run(call)

    def subscribe(self, consumer: str, /) -> AsyncIterator[outbox.Delivery]:
        return self._deliveries(consumer)

    async def query(
        self,
        relation: relations.Relation,
        parameters: dict[str, Any] | None = None,
        after: bytes | None = None,
    ) -> relations.Page:
        return await self._query(relation, parameters, after)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        await self._end_block(failed=kind is not None)


class Cursor(BaseCursor):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self.connection = connection

    async def execute(self, sql: str, parameters: Parameters = (), /) -> Self:
        await self._execute(sql, parameters)
        return self

    async def executemany(self, sql: str, rows: Iterable[Parameters], /) -> Self:
        await self._execute_many(sql, rows)
        return self

    async def executescript(self, sql: str, /) -> Self:
        await self._execute_script(sql)
        return self

    async def fetchone(self) -> Any:
        if self._has_rows_at_hand() or await self._has_rows():
            return self._reversed_rows.pop()
        return None

    async def fetchmany(self, size: int | None = None) -> list[Any]:
        return await self._fetch(self.arraysize if size is None else size)

    async def fetchall(self) -> list[Any]:
        return await self._fetch(None)

    async def fetch_arrow(self) -> _native.ArrowTable:
        return await self._fetch_arrow()

    async def close(self) -> None:
        self._close()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Any:
        if self._reversed_rows or await self._has_rows():
            return self._reversed_rows.pop()
        raise StopAsyncIteration

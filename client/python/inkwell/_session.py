"""A connection's statements and transactions, for both the blocking and the asyncio classes."""

import weakref
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from inkwell import _native, _sql
from inkwell._waiting import Blocking
from inkwell.errors import misuse

type Parameters = Sequence[Any] | Mapping[str, Any]

_SAVEPOINT = "inkwell_many"


def checked(page: _native.Page) -> _native.Page:
    if error := page.error():
        raise error
    return page


class Pages:
    """The pages of a result after its first. The daemon fills one while the last is read."""

    def __init__(self, session: "Session") -> None:
        self._session = session
        self.arrived: deque[_native.Page] = deque()
        self.more = True
        self.dropped = False
        session.resume()

    async def next(self) -> _native.Page | None:
        if not self.arrived and self.more:
            await self._fetch()
        if not self.arrived and self.dropped:
            raise misuse("the transaction was rolled back before all rows had been read")
        return self.arrived.popleft() if self.arrived else None

    async def buffer(self) -> None:
        while self.more:
            await self._fetch()

    async def _fetch(self) -> None:
        self.more, self.dropped = False, True  # What holds if the wait is interrupted.
        page = await self._session.reply()
        self.more, self.dropped = page.more, False
        self.arrived.append(page)
        if self.more:
            self._session.resume()

    def __del__(self) -> None:
        if self.more:
            self._session.forget(id(self))


class Session:
    def __init__(self, channel: _native.Channel, waiter: Blocking, autocommit: bool) -> None:
        self.native = _native.Session(channel)
        self.channel = channel
        self.waiter = waiter
        self.begins_at: tuple[_sql.Kind, ...] = () if autocommit else ("rows",)
        self.closed = False
        self._unread: tuple[int, weakref.ref[Pages]] | None = None

    async def reply(self) -> _native.Page:
        try:
            await self.waiter.until_done(self.native)
        except BaseException:
            self.native.abandon()
            raise
        return self.native.finish()

    def resume(self) -> None:
        self.waiter.watch(self.native, self.channel)
        self.native.resume()

    def forget(self, pages: int) -> None:
        """Frees the snapshot of unwanted rows. In a transaction, the next statement does that."""
        if self._unread and self._unread[0] == pages and not self.native.in_transaction:
            self._unread = None
            self.native.abandon()

    async def execute(
        self, sql: str, parameters: Parameters
    ) -> tuple[_native.Page, Pages | None, int]:
        """Gives the first page, the later ones, and the rows that were changed, or else -1."""
        kind = _sql.kind_of(sql)
        if type(parameters) is not tuple:
            parameters = _bindable(parameters)
        if self._unread or self.closed:
            await self._settle()
        begins = kind in self.begins_at and not self.native.in_transaction
        self.waiter.watch(self.native, self.channel)
        self.native.start("BEGIN" if begins else "", sql, parameters)
        page = checked(await self.reply())
        if not page.more:
            return page, None, page.changes if kind == "rows" else -1
        pages = Pages(self)
        if kind != "rows":
            self._unread = id(pages), weakref.ref(pages)
            return page, pages, -1
        await pages.buffer()
        return page, pages, checked(pages.arrived[-1]).changes

    async def script(self, sql: str) -> None:
        await self._settle()
        self.waiter.watch(self.native, self.channel)
        self.native.start("", sql, ())
        await self._last_page()

    async def execute_many(self, sql: str, rows: Iterable[Parameters]) -> int:
        if _sql.kind_of(sql) != "rows":
            raise misuse("executemany takes an INSERT, UPDATE, DELETE or REPLACE")
        batches = _native.ObjectBatches(rows, _sql.parameter_names(sql))
        # A generator may use this connection, so it must not run beside a batch.
        return await self._send_all(sql, batches, overlap=isinstance(rows, list | tuple))

    async def insert_arrow(self, table: str, source: object) -> int:
        batches = _native.ArrowBatches(source)
        names, marks = map(_sql.quoted, batches.names), "?" * len(batches.names)
        sql = f"INSERT INTO {_sql.quoted(table)} ({', '.join(names)}) VALUES ({', '.join(marks)})"
        return await self._send_all(sql, batches, overlap=True)

    async def commit(self) -> None:
        if self.native.in_transaction or self.closed:
            await self.script("COMMIT")

    async def rollback(self) -> None:
        """Does not fail: a transaction whose daemon does not answer is rolled back all the same."""
        self.require_open()
        if not self.native.in_transaction:
            return
        await self._drop_unread()
        if not self.native.has_failed:
            self.waiter.watch(self.native, self.channel)
            self.native.start("", "ROLLBACK", ())
            await self.reply()
        self.native.leave_transaction()

    async def close(self) -> None:
        if not self.closed:
            await self.rollback()
            await self._drop_unread()
            self.closed = True

    def terminate(self) -> None:
        """Closes without waiting for the rollback."""
        self.native.abandon()
        self.native.leave_transaction()
        self._unread, self.closed = None, True

    def require_open(self) -> None:
        if self.closed:
            raise misuse("the connection is closed", "CONNECTION_CLOSED")

    async def _settle(self) -> None:
        """Rows that a cursor has yet to fetch go to memory, so that the session is free."""
        self.require_open()
        if self._unread and (pages := self._unread[1]()):
            await pages.buffer()
        await self._drop_unread()

    async def _drop_unread(self) -> None:
        unread, self._unread = self._unread, None
        if not unread:
            return
        if (pages := unread[1]()) and pages.more:
            pages.more, pages.dropped = False, True
        if self.native.busy:
            await self.reply()
        self.native.drop_results()

    async def _last_page(self) -> _native.Page:
        while (page := checked(await self.reply())).more:
            self.resume()
        return page

    async def _send_all(self, sql: str, batches: _native.Batches, overlap: bool) -> int:
        """Changes all of the rows or none."""
        await self._settle()
        count, outside = batches.fill(), not self.native.in_transaction
        if outside and self.begins_at:
            prelude, undo = "BEGIN", ""
        elif batches.exhausted:
            prelude, undo = "", ""
        else:
            prelude = f"SAVEPOINT {_SAVEPOINT}"
            undo = f"ROLLBACK TO {_SAVEPOINT}; RELEASE {_SAVEPOINT}"
        sent = changes = 0
        several = not batches.exhausted
        try:
            while count:
                await self._settle()
                self.waiter.watch(self.native, self.channel)
                self.native.start_batch("" if sent else prelude, sql, batches)
                self.channel.flush()
                try:
                    following = batches.fill() if overlap else 0
                finally:
                    changes += await self._changes_of_batch(sent)
                sent, count = sent + count, following if overlap else batches.fill()
            if undo:
                await self.script(f"RELEASE {_SAVEPOINT}")
        except BaseException:
            if several and outside:
                await self.rollback()
            elif undo and not self.native.has_failed:
                await self.script(undo)
            raise
        return changes

    async def _changes_of_batch(self, rows_before: int) -> int:
        try:
            return (await self._last_page()).changes
        except Exception as error:
            metadata = getattr(error, "metadata", {})
            if rows_before and "batch_row" in metadata:
                metadata["batch_row"] = row = str(rows_before + int(metadata["batch_row"]))
                error.args = (f"{error} (that is row {row} of all, counted from 0)",)
            raise


def _bindable(parameters: Parameters) -> Parameters:
    if isinstance(parameters, dict | list):
        return parameters
    if isinstance(parameters, Mapping):
        return dict(parameters)
    if isinstance(parameters, str | bytes) or not hasattr(parameters, "__getitem__"):
        raise misuse("the parameters are a sequence, such as (value,), or a mapping")
    return parameters

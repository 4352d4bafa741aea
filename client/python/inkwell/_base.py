"""What the blocking and the asyncio connections and cursors have in common."""

from collections.abc import AsyncGenerator, Iterable
from datetime import UTC, datetime
from typing import Any, Protocol

from inkwell import _channels, _native, errors, outbox, relations
from inkwell._session import Pages, Parameters, Session, checked
from inkwell._waiting import Blocking
from inkwell.calls import Call
from inkwell.rows import RowFactory, Values, converted


class ArrowSource(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class BaseConnection:
    Warning = errors.Warning
    Error = errors.Error
    InterfaceError = errors.InterfaceError
    DatabaseError = errors.DatabaseError
    DataError = errors.DataError
    OperationalError = errors.OperationalError
    IntegrityError = errors.IntegrityError
    InternalError = errors.InternalError
    ProgrammingError = errors.ProgrammingError
    NotSupportedError = errors.NotSupportedError

    _waiter: type[Blocking]

    def __init__(self, address: str, options: _channels.Options) -> None:
        autocommit = options.get("autocommit", options.get("isolation_level", "") is None)
        self._session = Session(_channels.channel_to(address, options), self._waiter(), autocommit)
        self._detect_types = bool(options.get("detect_types"))
        self.row_factory: RowFactory | None = None

    @property
    def autocommit(self) -> bool:
        """If true, no transaction begins unless the SQL says so."""
        return not self._session.begins_at

    @autocommit.setter
    def autocommit(self, value: bool) -> None:
        if self.in_transaction and value != self.autocommit:
            raise errors.misuse("commit or roll back before you change autocommit")
        self._session.begins_at = () if value else ("rows",)

    @property
    def isolation_level(self) -> str | None:
        """sqlite3's older spelling: None is autocommit."""
        return None if self.autocommit else ""

    @isolation_level.setter
    def isolation_level(self, value: str | None) -> None:
        self.autocommit = value is None

    @property
    def in_transaction(self) -> bool:
        return self._session.native.in_transaction

    @property
    def total_changes(self) -> int:
        return self._session.native.total_changes

    def interrupt(self) -> None:
        """Stops the statement that is running. It may be called from any thread."""
        self._session.native.stop()

    async def _reach_daemon(self) -> None:
        """The first connection finds out whether the address and the token are right."""
        if self._session.channel not in _channels.reached:
            await self._session.script("SELECT 1")
            _channels.reached.add(self._session.channel)

    async def _end_block(self, failed: bool) -> None:
        try:
            if not failed:
                await self._session.commit()
        finally:
            if self.in_transaction:
                await self._session.rollback()

    def _require_no_transaction(self) -> None:
        self._session.require_open()
        if self.in_transaction:
            raise errors.misuse("this call is a transaction of its own; commit or roll back first")

    async def _run[T](self, call: Call[T]) -> T:
        self._require_no_transaction()
        rpc, waiter = _native.Rpc(self._session.channel), self._waiter()
        waiter.watch(rpc, self._session.channel)
        rpc.start(call.method, call.request, call.unlimited)
        await waiter.until_done(rpc)
        return call.decode(rpc.finish())

    async def _messages(
        self, method: str, request: dict[str, Any]
    ) -> AsyncGenerator[dict[str, Any]]:
        reader = _native.StreamReader(self._session.channel, method, request)
        while True:
            await self._session.waiter.until_readable(reader.fileno())
            if (message := reader.take()) is None:
                return
            yield message

    async def _deliveries(self, consumer: str) -> AsyncGenerator[outbox.Delivery]:
        async for page in self._messages("Subscribe", {"consumer": consumer}):
            for entry in page["entries"]:
                envelopes = [outbox.Envelope(**envelope) for envelope in entry["envelopes"]]
                time = entry["committed_at_ms"]
                at = datetime.fromtimestamp(time / 1000, UTC) if time else None
                yield outbox.Delivery(consumer, page["epoch"], entry["sequence"], envelopes, at)

    async def _query(
        self, relation: relations.Relation, parameters: dict[str, Any] | None, after: bytes | None
    ) -> relations.Page:
        self._require_no_transaction()
        request = relation.request(parameters or {}, after)
        return relations.Page.of([part async for part in self._messages("RunRelation", request)])


class BaseCursor:
    arraysize = 1
    rowcount = -1
    lastrowid: int | None = None

    _first: _native.Page | None = None
    _unconverted: _native.Page | None = None
    _pages: Pages | None = None
    _description: "tuple[_native.Description, ...] | None" = None
    _closed = False

    def __init__(self, connection: BaseConnection) -> None:
        self._session = connection._session
        self._detect_types = connection._detect_types
        self._reversed_rows: list[Any] = []
        self.row_factory = connection.row_factory

    @property
    def description(self) -> "tuple[_native.Description, ...] | None":
        """A name and a declared type, or "exact_decimal" or "exact_instant", for each column."""
        if self._description is None and self._first and self._first.has_columns:
            self._description = tuple(self._first.description())
        return self._description

    def setinputsizes(self, sizes: object, /) -> None:
        """Does nothing, as DB-API allows."""

    def setoutputsize(self, size: object, column: object = None, /) -> None:
        """Does nothing, as DB-API allows."""

    def _reset(self) -> None:
        if self._closed:
            raise errors.misuse("the cursor is closed")
        if self._first:
            self._first = self._unconverted = self._pages = self._description = None
            self._reversed_rows = []
        self.rowcount = -1

    def _close(self) -> None:
        if not self._closed:
            self._reset()
            self._closed = True

    async def _execute(self, sql: str, parameters: Parameters) -> None:
        self._reset()
        page, self._pages, self.rowcount = await self._session.execute(sql, parameters)
        self._first = self._unconverted = page
        self.lastrowid = page.last_rowid

    async def _execute_many(self, sql: str, rows: Iterable[Parameters]) -> None:
        self._reset()
        self.rowcount = await self._session.execute_many(sql, rows)

    async def _execute_script(self, sql: str) -> None:
        self._reset()
        await self._session.commit()
        await self._session.script(sql)

    def _rows_of(self, page: _native.Page) -> list[Any]:
        rows: list[Values] = checked(page).rows()
        if self._detect_types:
            rows = converted(rows, self.description or ())
        return [self.row_factory(self, row) for row in rows] if self.row_factory else rows

    def _has_rows_at_hand(self) -> bool:
        if page := self._unconverted:
            self._unconverted = None
            self._reversed_rows = self._rows_of(page)[::-1]
        return bool(self._reversed_rows)

    async def _has_rows(self) -> bool:
        if self._closed:
            raise errors.misuse("the cursor is closed")
        while not self._has_rows_at_hand():
            self._unconverted = await self._pages.next() if self._pages else None
            if not self._unconverted:
                return False
        return True

    async def _fetch(self, count: int | None) -> list[Any]:
        rows: list[Any] = []
        while (count is None or len(rows) < count) and await self._has_rows():
            start = 0 if count is None else max(len(self._reversed_rows) + len(rows) - count, 0)
            rows += self._reversed_rows[start:][::-1]
            del self._reversed_rows[start:]
        return rows

    async def _fetch_arrow(self) -> _native.ArrowTable:
        if not self._first or self._unconverted is not self._first or not self.description:
            raise errors.misuse("fetch_arrow needs a query whose rows have not been fetched")
        pages, self._unconverted = [self._first], None
        while self._pages and (page := await self._pages.next()):
            pages.append(checked(page))
        return _native.ArrowTable(pages)

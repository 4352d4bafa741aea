"""The two ways to wait for the extension. All else is written once, as coroutines."""

import asyncio
import os
import select
import threading
from collections.abc import Coroutine
from typing import Any

from inkwell import _native


class Blocking:
    """Never suspends, so `complete` can run a coroutine without an event loop."""

    def watch(self, slot: _native.Slot, channel: _native.Channel) -> None:
        """Called before a call is started."""

    async def until_done(self, slot: _native.Slot) -> None:
        """Taking the outcome is what waits."""

    async def until_readable(self, descriptor: int) -> None:
        poll = select.poll()
        poll.register(descriptor, select.POLLIN)
        poll.poll()


def complete[T](work: Coroutine[Any, Any, T]) -> T:
    try:
        work.send(None)
    except StopIteration as end:
        return end.value  # type: ignore[no-any-return]
    raise AssertionError("a blocking call was suspended")


class _Inbox:
    """The calls that the tasks of one event loop wait for."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loop = loop
        self.mailbox = _native.Mailbox()
        self.futures: dict[int, asyncio.Future[None]] = {}
        self.unsent: set[_native.Channel] = set()
        loop.add_reader(self.mailbox.fileno(), self.deliver)

    def send(self) -> None:
        while self.unsent:
            self.unsent.pop().flush()
        self.deliver()

    def deliver(self) -> None:
        for key in self.mailbox.take():
            if (future := self.futures.pop(key, None)) and not future.done():
                future.set_result(None)


_of_thread = threading.local()
os.register_at_fork(after_in_child=_of_thread.__dict__.clear)


class Suspending(Blocking):
    """For one slot. The calls that tasks start in one turn of the loop leave in one message."""

    _inbox: _Inbox | None = None

    def watch(self, slot: _native.Slot, channel: _native.Channel) -> None:
        loop, inbox = asyncio.get_running_loop(), self._inbox
        if inbox is None or inbox.loop is not loop:
            inbox = getattr(_of_thread, "inbox", None)
            if inbox is None or inbox.loop is not loop:
                inbox = _of_thread.inbox = _Inbox(loop)
            self._inbox = inbox
            slot.report_to(inbox.mailbox)
        if not inbox.unsent:
            loop.call_soon(inbox.send)
        inbox.unsent.add(channel)

    async def until_done(self, slot: _native.Slot) -> None:
        """If the task is cancelled, so is the call, and the caller must still take its outcome."""
        inbox = self._inbox
        if inbox is None or inbox.loop is not asyncio.get_running_loop():
            return inbox.send() if inbox else None  # A page that an earlier loop asked for.
        cancellation = None
        while not slot.done:
            future = inbox.futures[slot.key] = inbox.loop.create_future()
            try:
                await future
            except asyncio.CancelledError as error:
                cancellation = error
                slot.stop()
        if cancellation:
            raise cancellation

    async def until_readable(self, descriptor: int) -> None:
        loop, readable = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(descriptor, readable.set)
        try:
            await readable.wait()
        finally:
            loop.remove_reader(descriptor)

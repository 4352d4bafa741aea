import asyncio

import inkwell
import inkwell.aio
import pytest
from daemons import ENDLESS, fails


@pytest.mark.parametrize("autocommit", [False, True])
def test_tasks_write_side_by_side(daemon, db, tags, autocommit):
    async def work(task):
        own = await inkwell.aio.connect(daemon.address, autocommit=autocommit)
        for i in range(10):
            async with own:
                cursor = await own.execute("INSERT INTO item (tag) VALUES (?)", (f"{task}/{i}",))
            cursor = await own.execute("SELECT tag FROM item WHERE id = ?", (cursor.lastrowid,))
            assert await cursor.fetchall() == [(f"{task}/{i}",)]

    async def main():
        await asyncio.gather(*map(work, range(64)))

    asyncio.run(main())
    assert len(tags()) == 640


def test_a_cancelled_task_stops_its_statement(daemon, db, tags):
    async def main():
        own = await inkwell.aio.connect(daemon.address)

        async def work():
            async with own:
                await own.execute("INSERT INTO item (tag) VALUES ('a')")
                await own.execute(f"{ENDLESS} SELECT count(*) FROM n")

        task = asyncio.create_task(work())
        await asyncio.to_thread(daemon.await_activity, "RECURSIVE")
        with fails("INVALID_REQUEST", match="in use"):
            await own.execute("SELECT 1")
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        async with own:
            await own.executemany("INSERT INTO item (tag) VALUES (?)", [("b",), ("c",)])

    asyncio.run(main())
    assert tags() == ["b", "c"]


def test_a_connection_outlasts_its_event_loop(daemon):
    own = asyncio.run(inkwell.aio.connect(daemon.address))
    cursor = asyncio.run(own.execute(f"{ENDLESS} SELECT i FROM n LIMIT 200000"))

    async def total():
        return sum([i async for (i,) in cursor])

    assert asyncio.run(total()) == sum(range(200_001))


def test_a_subscriber_waits_beside_other_tasks(daemon):
    async def main():
        own = await inkwell.aio.connect(daemon.address)
        waiting = asyncio.ensure_future(anext(own.subscribe("charts")))
        await own.run(inkwell.Transaction().emit(inkwell.Envelope("1", "priced", b"x")))
        return (await waiting).envelopes

    assert asyncio.run(main()) == [inkwell.Envelope("1", "priced", b"x")]

"""./dev bench replicas: a follower's lag and reads, and what Litestream costs the primary."""

import asyncio
import os
import random
import statistics
import sys
import time

import inkwell.aio
from daemons import ENDLESS, Daemon, eventually
from replicas.cluster import Cluster

SECONDS = 10
SCHEMA = f"""
CREATE TABLE record (id INTEGER PRIMARY KEY, payload TEXT);
INSERT INTO record {ENDLESS} SELECT i, hex(randomblob(50)) FROM n LIMIT 100000;
CREATE TABLE beat AS SELECT 0.0 AS at;
"""
READ = "SELECT payload FROM record WHERE id = ?"
UPDATE = "UPDATE record SET payload = hex(randomblob(50)) WHERE id = ?"


async def times_of(daemon, sql, tasks, seconds=SECONDS):
    """Of each call that the tasks make."""
    end, times = time.perf_counter() + seconds, []

    async def repeat():
        db = await inkwell.aio.connect(daemon.address, autocommit=True)
        while (start := time.perf_counter()) < end:
            await db.execute(sql, (random.randrange(100_000),))
            times.append(time.perf_counter() - start)

    await asyncio.gather(*(repeat() for _ in range(tasks)))
    return times


async def beat(primary, seconds, each_second):
    db = await inkwell.aio.connect(primary.address, autocommit=True)
    start = time.time()
    for count in range(seconds * each_second):
        await asyncio.sleep(start + count / each_second - time.time())
        await db.execute("UPDATE beat SET at = ?", (time.time(),))


async def lags_of(follower, seconds):
    """The age of the newest write that it shows, every 10 ms."""
    db = await inkwell.aio.connect(follower.address)
    await asyncio.sleep(3)
    end, lags = time.time() + seconds - 3, []
    while time.time() < end:
        (at,) = await (await db.execute("SELECT at FROM beat")).fetchone()
        lags.append(time.time() - at)
        await asyncio.sleep(0.01)
    return lags


def percentile(values, rank):
    return statistics.quantiles(values, n=100)[rank - 1]


def report(line):
    print(line, file=REPORT, flush=True)


async def report_writes(primary, setting):
    for tasks in 1, 64:
        times = await times_of(primary, UPDATE, tasks)
        wal = os.stat(f"{primary.database}-wal").st_size >> 20
        report(
            f"updates, {tasks} at once, {setting}: {len(times) / SECONDS:,.0f} a second, "
            f"p99 {percentile(times, 99) * 1000:.1f} ms, "
            f"longest {max(times) * 1000:.0f} ms, WAL {wal} MiB"
        )


async def main(cluster, primary):
    inkwell.connect(primary.address).executescript(SCHEMA)
    await report_writes(primary, "alone")
    primary.command("checkpoint")
    cluster.replicate(primary)
    eventually(cluster.restore)
    follower, follow = cluster.follower()
    _, lags = await asyncio.gather(beat(primary, 40, 1000), lags_of(follower, 40))
    report(
        f"lag at 1,000 writes a second: "
        f"p50 {percentile(lags, 50):.2f} s, p99 {percentile(lags, 99):.2f} s"
    )
    for tasks in 1, 64:
        counts = {primary: 0, follower: 0}
        for daemon in [primary, follower] * 4:
            _, times = await asyncio.gather(beat(primary, 2, 100), times_of(daemon, READ, tasks, 2))
            counts[daemon] += len(times) / 8
        report(
            f"reads, {tasks} at once: "
            f"primary {counts[primary]:,.0f} a second, follower {counts[follower]:,.0f}"
        )
    follow.kill()
    await report_writes(primary, "with Litestream")


# The servers log to standard output.
with os.fdopen(os.dup(1), "w") as REPORT:
    os.dup2(sys.stderr.fileno(), 1)
    with Cluster() as running, Daemon() as daemon:
        asyncio.run(main(running, daemon))

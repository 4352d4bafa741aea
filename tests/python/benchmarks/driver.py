"""A form is a function of the seconds to run for, which gives operations or rows a second."""

import asyncio
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pandas
import polars
import sqlalchemy as sa
from servers import Note, Price, make_prices
from sqlalchemy import orm

PRICES = 500_000
SCAN = "SELECT id, symbol, close, volume FROM price"
COLUMNS = ["id", "symbol", "close", "volume"]
BODY = "x" * 100


def threads(server, count, step, rows=1, autocommit=True):
    def work(db, end):
        done = 0
        while time.perf_counter() < end:
            step(server, db)
            done += 1
        return done

    def form(seconds):
        connections = [server.connect(autocommit) for _ in range(count)]
        start = time.perf_counter()
        with ThreadPoolExecutor(count) as pool:
            done = sum(pool.map(work, connections, [start + seconds] * count))
        rate = done * rows / (time.perf_counter() - start)
        for db in connections:
            db.close()
        return rate

    return form


def tasks(server, count, step, rows=1):
    async def work(db, end):
        done = 0
        while time.perf_counter() < end:
            await step(server, db)
            done += 1
        return done

    async def run(seconds):
        connections = [await server.connect_async() for _ in range(count)]
        start = time.perf_counter()
        done = sum(await asyncio.gather(*(work(db, start + seconds) for db in connections)))
        rate = done * rows / (time.perf_counter() - start)
        for db in connections:
            await db.close()
        return rate

    return lambda seconds: asyncio.run(run(seconds))


def any_id():
    return int(random.random() * PRICES) + 1


def read(server, db):
    assert db.execute(f"{SCAN} WHERE id = {server.mark}", (any_id(),)).fetchone()


async def read_async(server, db):
    assert await (await db.execute(f"{SCAN} WHERE id = ?", (any_id(),))).fetchone()


async def read_asyncpg(server, db):
    assert await db.fetchrow(f"{SCAN} WHERE id = $1", any_id())


def insert_and_commit(server, db):
    assert db.execute(f"INSERT INTO note (body) VALUES ({server.mark})", (BODY,)).rowcount == 1
    db.commit()


async def insert_async(server, db):
    await db.execute("INSERT INTO note (body) VALUES (?)", (BODY,))


async def insert_asyncpg(server, db):
    await db.execute("INSERT INTO note (body) VALUES ($1)", BODY)


def scan(server, db):
    assert len(db.execute(SCAN).fetchall()) == PRICES


async def scan_asyncpg(server, db):
    assert len(await db.fetch(SCAN)) == PRICES


def frame_from_arrow(make):
    def step(server, db):
        assert len(make(db.execute(SCAN).fetch_arrow())) == PRICES

    return step


def frame_from_rows(make):
    def step(server, db):
        assert len(make(db.execute(SCAN).fetchall())) == PRICES

    return step


def load(server, put):
    """One load into an empty table, however long that takes."""

    def form(seconds):
        rows = make_prices(PRICES)
        db = server.connect(autocommit=True)
        db.execute(server.empty)
        step = put(server, rows)
        start = time.perf_counter()
        step()
        rate = PRICES / (time.perf_counter() - start)
        assert db.execute("SELECT count(*) FROM loaded").fetchone() == (PRICES,)
        db.close()
        return rate

    return form


def put_rows(server, rows):
    return lambda: server.load("loaded", rows)


def put_frame(server, rows):
    frame = polars.DataFrame(rows, schema=COLUMNS, orient="row")
    return lambda: server.connect(autocommit=True).insert_arrow("loaded", frame)


def put_rows_asyncpg(server, rows):
    async def copy():
        db = await server.connect_async()
        await db.copy_records_to_table("loaded", records=rows)
        await db.close()

    return lambda: asyncio.run(copy())


def save_object(server, _):
    with orm.Session(server.engine) as session, session.begin():
        session.add(Note(body=BODY))


def load_object(server, _):
    with orm.Session(server.engine) as session:
        assert session.get(Price, any_id())


def load_objects(server, _):
    first = random.randrange(PRICES - 10_000) + 1
    with orm.Session(server.engine) as session:
        query = sa.select(Price).where(Price.id >= first, Price.id < first + 10_000)
        assert len(session.scalars(query).all()) == 10_000


def workloads_for(ours, theirs, slow_disk):
    """Each is a name, Inkwell's form and PostgreSQL's forms, of which the fastest counts."""

    def on_both(count, step, **options):
        return [threads(server, count, step, **options) for server in (ours, theirs)]

    def with_tasks(count, own_step, peers_step):
        return tasks(ours, count, own_step), tasks(theirs, count, peers_step)

    def into_frame(from_arrow, from_rows):
        own = threads(ours, 1, frame_from_arrow(from_arrow), PRICES)
        return own, threads(theirs, 1, frame_from_rows(from_rows), PRICES)

    committers = on_both(16, insert_and_commit, autocommit=False)
    if slow_disk:
        return [("16 threads: insert and commit, slow disk", *committers)]
    copies = load(theirs, put_rows), load(theirs, put_rows_asyncpg)
    scans = *on_both(1, scan, rows=PRICES), tasks(theirs, 1, scan_asyncpg, PRICES)
    return [
        ("one thread: point read", *on_both(1, read)),
        ("one task: point read", *with_tasks(1, read_async, read_asyncpg)),
        ("one thread: insert and commit", *on_both(1, insert_and_commit, autocommit=False)),
        ("16 threads: insert and commit", *committers),
        ("64 tasks: insert", *with_tasks(64, insert_async, insert_asyncpg)),
        ("64 tasks: point read", *with_tasks(64, read_async, read_asyncpg)),
        ("500,000 rows into tuples", *scans),
        (
            "500,000 rows into a Polars frame",
            *into_frame(
                polars.DataFrame, lambda rows: polars.DataFrame(rows, COLUMNS, orient="row")
            ),
        ),
        (
            "500,000 rows into a pandas frame",
            *into_frame(
                pandas.DataFrame.from_arrow, lambda rows: pandas.DataFrame(rows, columns=COLUMNS)
            ),
        ),
        ("bulk load of 500,000 tuples", load(ours, put_rows), *copies),
        ("bulk load of a frame of 500,000 rows", load(ours, put_frame), *copies),
        ("SQLAlchemy: save one", *on_both(1, save_object)),
        ("SQLAlchemy: load one", *on_both(1, load_object)),
        ("SQLAlchemy: load 10,000", *on_both(1, load_objects, rows=10_000)),
    ]

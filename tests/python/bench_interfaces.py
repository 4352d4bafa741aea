"""./dev bench interfaces: what one caller waits for each feature, by interface and size of file.

It has no targets. It is for finding a feature that is slow through one interface, or that slows as
the file grows.
"""

import http.client
import itertools
import json
import random
import statistics
import subprocess
import time
from dataclasses import dataclass
from decimal import Decimal

import inkwell
from daemons import COMMAND, ENDLESS, Daemon
from inkwell import Address, Commit, Envelope, Transaction
from inkwell.entities import Occurrence, Operation
from inkwell.relations import entity, field, parameter
from web.served import CLOSE, Served, execute

SIZES = (2_000, 200_000)
SECONDS = 0.3
fresh = (f"new{count}" for count in itertools.count()).__next__


@dataclass(frozen=True)
class Order:
    id: str
    desk: str = "d"
    amount: Decimal = Decimal("10.50")


def fill(db, size):
    db.execute("CREATE TABLE note (id INTEGER PRIMARY KEY, body TEXT)")
    db.execute(f"INSERT INTO note {ENDLESS} SELECT i, hex(randomblob(50)) FROM n LIMIT {size}")
    db.run(inkwell.register_template("note", "SELECT body FROM note WHERE id = :id"))
    orders = db.run(inkwell.register_entity(Order, "orders", identity="id", partition="desk"))
    for start in range(0, size, 1000):
        ids = [str(each) for each in range(start, start + 1000)]
        db.run(orders.upsert(map(Order, ids)))
        db.run(Transaction().emit(*(Envelope.of_json(each, "filled", 1) for each in ids)))
        commit = Commit(Address("receipts", "p", ids[0]), 0)
        for each in ids:
            commit = commit.write(Address("items", "p", each), 1)
        db.run(commit)
    return orders


def statements(size):
    """Each gives its SQL and arguments."""
    return {
        "point read": lambda: ("SELECT body FROM note WHERE id = ?", [random.randint(1, size)]),
        "insert": lambda: ("INSERT INTO note (body) VALUES (?)", ["x" * 100]),
        "read of 2,000 rows": lambda: ("SELECT * FROM note LIMIT ?", [2000]),
        "read of 1 MB": lambda: ("SELECT hex(zeroblob(?))", [500_000]),
        "write of 100 kB": lambda: ("UPDATE note SET body = ? WHERE id = 1", [fresh() * 12_000]),
    }


def features(orders, size):
    """Each gives a call."""

    def known():
        return str(random.randrange(size))

    def transition():
        id = fresh()
        operation = Operation(Occurrence("p", id, "a", "t", "start"), "desk", "open/1", id)
        return orders.transition(operation, Order(id), None)

    def keyed():
        insert = Transaction(fresh()).sql("INSERT INTO note (body) VALUES ('x')")
        return insert.emit(Envelope.of_json(fresh(), "noted", 1))

    return {
        "template": lambda: Transaction().template("note", {"id": random.randint(2, size)}),
        "insert with a key and an envelope": keyed,
        "commit": lambda: Commit(Address("r", "p", fresh()), 0).write(
            Address("i", "p", fresh()), 1
        ),
        "item of a commit": lambda: inkwell.get_item(Address("items", "p", known())),
        "entity, by partition and id": lambda: orders.get(known(), "d"),
        "entity, by id alone": lambda: orders.get(known()),
        "page of 100 entities": lambda: orders.page("d", after=known()),
        "entity insert": lambda: orders.insert(Order(fresh())),
        "Transition that creates": transition,
        "migration that is applied already": lambda: inkwell.migrate("m", ["CREATE TABLE m (x)"]),
    }


def hrana(served):
    connection = http.client.HTTPConnection("127.0.0.1", served.port)
    headers = {"Authorization": f"Bearer {served.tokens['admin']}"}

    def run(sql, arguments):
        kinds = {int: "integer", str: "text"}
        values = [{"type": kinds[type(each)], "value": str(each)} for each in arguments]
        body = json.dumps({"requests": [execute(sql, args=values), CLOSE]}).encode()
        connection.request("POST", "/v2/pipeline", body, headers)
        assert json.load(connection.getresponse())["results"][0]["type"] == "ok"

    return run


def commands(daemon):
    def command(*arguments):
        return lambda: subprocess.run(
            [COMMAND, *arguments], cwd=daemon.directory, check=True, capture_output=True
        )

    return {
        "sql": command("sql", "SELECT body FROM note WHERE id = 2"),
        "status": command("status"),
        "entity get": command("entity", "get", "orders", "7"),
        "tables": command("tables"),
        "check": command("check"),
        "dump": command("dump"),
        "backup": lambda: command("backup", fresh())(),
    }


def median_time(work):
    times, end = [], time.perf_counter() + SECONDS
    while (start := time.perf_counter()) < end or len(times) < 3:
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def measure(size):
    """Yields what was timed, through what, and its time. The commands come before any writes."""
    with Daemon() as daemon:
        served = Served(daemon)
        for transport, flags in ("framed", []), ("gRPC", ["--framed-socket=false"]):
            served.restart(*flags)
            db = inkwell.connect(daemon.address, autocommit=True)
            if not flags:
                orders = fill(db, size)
                for name, work in commands(daemon).items():
                    yield f"inkwell {name}", "command", median_time(work)
            forms = {
                f"session, {transport}": lambda *sql, db=db: db.execute(*sql).fetchall(),
                f"Pipeline, {transport}": lambda *sql, db=db: db.run(Transaction().sql(*sql)),
            } | ({} if flags else {"HTTP": hrana(served)})
            for (name, make), (form, run) in itertools.product(
                statements(size).items(), forms.items()
            ):
                yield name, form, median_time(lambda run=run, make=make: run(*make()))
            pipeline = f"Pipeline, {transport}"
            for name, make in features(orders, size).items():
                yield name, pipeline, median_time(lambda db=db, make=make: db.run(make()))
            by_id = entity("orders").where(field("id") == parameter("id", str)).select("amount")
            query = median_time(lambda db=db, by_id=by_id: db.query(by_id, {"id": "7"}))
            yield "relation query by id", pipeline, query
            db.close()


table = {}
for size in SIZES:
    for name, form, seconds in measure(size):
        table.setdefault(name, {}).setdefault(form, []).append(f"{seconds * 1e6:,.0f}")
print(f"Median µs, with {SIZES[0]:,} and with {SIZES[1]:,} rows, entities, items and envelopes")
for name, forms in table.items():
    print(f"{name}: ", "; ".join(f"{form} {' / '.join(times)}" for form, times in forms.items()))

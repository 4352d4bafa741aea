import enum
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from decimal import Decimal
from uuid import UUID, uuid4

import inkwell
import pytest
from daemons import fails
from inkwell import Address, Commit, Envelope, ResultOf, Transaction
from inkwell.entities import Occurrence, Operation
from inkwell.relations import descending, entity, field, parameter, table


class State(enum.Enum):
    OPEN = 1
    DONE = 2


@dataclass(frozen=True)
class Run:
    id: str
    state: State = State.OPEN
    notional: Decimal = Decimal("10.50")
    owner: UUID | None = None
    day: date = date(2027, 1, 2)
    at: datetime = datetime(2027, 1, 2, tzinfo=UTC)
    final: bool = False
    body: bytes = b"\0"


def test_a_transaction_is_all_or_nothing_and_once(db, tags):
    def transaction(expect):
        return (
            Transaction("key")
            .sql("INSERT INTO item (tag) VALUES (?) RETURNING id", ["a"])
            .sql(
                "INSERT INTO item (tag) VALUES ('after ' || :id)",
                {"id": ResultOf(0)},
                expect=expect,
            )
            .sql_many("INSERT INTO item (tag) VALUES (?)", [(None,), ("c",)])
        )

    with fails("EXPECTATION_FAILED", inkwell.IntegrityError):
        db.run(transaction(2))
    first, second = db.run(transaction(1)), db.run(transaction(1))
    assert (first.results[0].rows, first.results[2].rowcount) == ([(1,)], 2)
    assert (first.replayed, second.replayed, second.results) == (False, True, first.results)
    assert tags() == ["a", "after 1", None, "c"]


def test_a_call_is_refused_inside_a_transaction_that_it_would_wait_for(db):
    db.execute("INSERT INTO item (tag) VALUES ('a')")
    with fails("INVALID_REQUEST", match="commit or roll back"):
        db.run(Transaction().sql("DELETE FROM item"))


def test_a_malformed_call_names_its_field(db):
    with fails("INVALID_REQUEST", match="Statement.args cannot be set from this str"):
        db.run(Transaction().sql("SELECT ?", "text"))
    with fails("INVALID_REQUEST", match="EntityMapping has no field 'tabel'"):
        db.run(inkwell.register_entity(Run, "runs", identity="id", tabel="r"))


def test_migrations_and_templates(db):
    plan = ["CREATE TABLE a (x, y)", ["CREATE TABLE b (x)", "INSERT INTO b VALUES (1)"]]
    assert [db.run(inkwell.migrate("m", plan[:n])) for n in (1, 2, 2)] == [[1], [2], []]
    with fails("CHANGED_MIGRATION"):
        db.run(inkwell.migrate("m", ["CREATE TABLE c (x)", plan[1]]))
    db.run(inkwell.register_template("add", "SELECT :x + :y", y=2))
    assert db.run(Transaction().template("add", {"x": 40})).results[0].rows == [(42,)]
    assert db.run(inkwell.list_templates()) == {"add": "SELECT :x + :y"}
    db.run(inkwell.delete_template("add"))
    assert db.run(inkwell.list_templates()) == {}


def test_a_consumer_handles_each_entry_once_across_a_restart(daemon, db, tags):
    deliveries = db.subscribe("charts")
    for name in "a", "b":
        db.run(Transaction().emit(Envelope.of_json(name, "priced", {"close": Decimal("0.10")})))
        delivery = next(deliveries)
        assert repr(delivery.envelopes[0].json()) == "{'close': Decimal('0.10')}"
        handled = Transaction().sql("INSERT INTO item (tag) VALUES (?)", [name])
        db.run(handled.acknowledge(delivery))
        with fails("EXPECTATION_FAILED"):
            db.run(Transaction().acknowledge(delivery))
        daemon.start()
    assert tags() == ["a", "b"]


@pytest.mark.parametrize("value", [{"a": [1, Decimal("0.1"), None]}, "text", Decimal("1.5"), None])
def test_a_commit_has_a_receipt(db, value):
    item, receipt = Address("orders", "p", "1"), Address("receipts", "p", "1")
    assert db.run(inkwell.get_item(item)) is None
    outcome = db.run(Commit(receipt, "done").write(item, value))
    assert (outcome.disposition, outcome.result) == ("committed", "done")
    assert db.run(inkwell.get_item(item)) == inkwell.commits.Item(value, outcome.fingerprint)
    assert db.run(inkwell.reconcile(receipt)).result == "done"
    stale = Commit(receipt._replace(id="2"), 0).write(item, 1, token="stale")
    assert db.run(stale).disposition == "precondition_failed"


def test_entities_are_dataclasses(db):
    runs = db.run(inkwell.register_entity(Run, "runs", identity="id"))
    stored = db.run(runs.insert(Run("r1", owner=uuid4())))
    assert db.run(runs.get("r1")) == stored
    assert (
        db.run(runs.update(stored, replace(stored.value, state=State.DONE))).value.state
        is State.DONE
    )
    with fails("CONCURRENCY_CONFLICT"):
        db.run(runs.update(stored, stored.value))
    db.run(runs.upsert([Run("r2"), Run("r3")]))
    assert [each.value for each in db.run(runs.page(after="r1"))] == [Run("r2"), Run("r3")]
    assert (db.run(runs.delete("r1")), db.run(runs.get("r1"))) == (True, None)
    assert db.query(entity("runs").where(field("id") == "r2").select("notional")).rows == [
        (Decimal("10.50"),)
    ]


def test_a_transition_is_replayed(db):
    runs = db.run(inkwell.register_entity(Run, "runs", identity="id"))
    operation = Operation(Occurrence("p", "1", "a", "t", "start"), "desk", "open/1", "r1")
    assert db.run(runs.find_transition(operation)).disposition == "not_found"
    first, again = (db.run(runs.transition(operation, Run("r1"), None)) for _ in range(2))
    assert (first.disposition, again.disposition) == ("committed", "replayed")
    assert db.run(runs.find_creation(operation)).entity == first.entity == db.run(runs.get("r1"))


def test_a_relation_is_built_paged_and_compiled(db):
    db.executescript("""
        CREATE TABLE trade (id INTEGER PRIMARY KEY, symbol TEXT, price TEXT);
        INSERT INTO trade VALUES (1, 'A', '9.5'), (2, 'B', '1'), (3, 'A', '10.25'), (4, 'A', '99');
        INSERT INTO item VALUES (2, 'two')
    """)
    columns = {"id": int, "symbol": str, "price": Decimal}
    trades = table("trade", columns, identity=["id"], ascii=["symbol"])
    highest = (
        trades.where((field("price") < parameter("cap", Decimal)) & ~(field("symbol") == "C"))
        .first_of_each("symbol", by=[descending("price"), "id"])
        .order_by("symbol")
        .select("symbol", "price")
        .limit(1)
    )
    first = db.query(highest, {"cap": Decimal(50)})
    second = db.query(highest, {"cap": Decimal(50)}, after=first.next)
    assert (first.columns, first.rows) == (["symbol", "price"], [("A", Decimal("10.25"))])
    assert (second.rows, second.next) == ([("B", 1)], None)
    assert "trade" in db.run(highest.compile())

    items = table("item", {"id": int, "tag": str}, identity=["id"])
    joined = trades.join(items, field("id", "trade") == field("id", "item"), left=True)
    tagged = joined.project("r", id=field("id", "trade"), tag=field("tag")).order_by("id")
    assert db.query(tagged.limit(2)).rows == [(1, ...), (2, "two")]
    with fails("SQLITE_REL_UNIQUE_ORDER"):
        db.query(trades.order_by("price"))

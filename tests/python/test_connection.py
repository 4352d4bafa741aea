import enum
import gc
import threading
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import UUID, uuid4

import inkwell
import pytest
from daemons import ENDLESS, fails

MANY = f"{ENDLESS} SELECT i, printf('%100d', i) FROM n LIMIT 20000"


def test_a_connection_that_reads_holds_nothing(daemon, db):
    db.execute("SELECT * FROM item").fetchall()
    assert not db.in_transaction
    db.execute("WITH new(tag) AS (VALUES ('a')) INSERT INTO item (tag) SELECT tag FROM new")
    assert db.in_transaction


def test_a_block_commits_or_rolls_back(db, tags):
    with db:
        db.execute("INSERT INTO item (tag) VALUES ('a')")
    with fails("UNIQUE_VIOLATION", inkwell.IntegrityError) as caught, db:
        db.execute("INSERT INTO item (tag) VALUES ('b')")
        db.execute("INSERT INTO item (tag) VALUES ('a')")
    assert (caught.value.sqlite_errorcode, caught.value.metadata["constraint"]) == (2067, "unique")
    assert tags() == ["a"]


@pytest.mark.parametrize("end", ["close", "forget"])
def test_an_unfinished_transaction_is_rolled_back(daemon, db, tags, end):
    other = inkwell.connect(daemon.address)
    other.execute("INSERT INTO item (tag) VALUES ('a')")
    if end == "close":
        other.close()
        with fails("CONNECTION_CLOSED", inkwell.ProgrammingError):
            other.execute("SELECT 1")
    del other
    with db:
        db.execute("INSERT INTO item (tag) VALUES ('b')")
    assert tags() == ["b"]


def test_exact_values_come_back_as_they_were(db):
    db.execute("CREATE TABLE v (d TEXT COLLATE exact_decimal, t TEXT COLLATE exact_instant)")
    moment = datetime(2027, 1, 2, 3, 4, 5, 678901, timezone(timedelta(hours=-5)))
    decimals = [Decimal("79228162514264337593543950335"), Decimal("-0.10"), Decimal("1E-28")]
    db.executemany("INSERT INTO v VALUES (?, ?)", [(each, moment) for each in decimals])
    assert repr(db.execute("SELECT * FROM v").fetchall()) == repr([(d, moment) for d in decimals])
    assert db.execute("SELECT ?", (Decimal("12E+3"),)).fetchone() == ("12000",)
    for value in Decimal("NaN"), Decimal("1E-29"), 2**63, float("nan"):
        with fails("INVALID_VALUE", inkwell.DataError):
            db.execute("SELECT ?", (value,))


def test_a_seventh_fraction_digit_survives(db):
    stored = "2027-01-02T03:04:05.1234567+01:00"
    db.executescript(
        f"CREATE TABLE v (t TEXT COLLATE exact_instant); INSERT INTO v VALUES ('{stored}')"
    )
    row = db.execute("SELECT t FROM v").fetchone()
    assert db.execute("SELECT CAST(t AS TEXT) FROM v WHERE t = ?", row).fetchall() == [(stored,)]


def test_a_naive_datetime_is_given_no_zone(daemon, db):
    db.execute("CREATE TABLE v (t TEXT COLLATE exact_instant, local DATETIME, day DATE, id UUID)")
    naive = datetime(2027, 1, 2, 3, 4, 5)
    for sql in "INSERT INTO v (t) VALUES (?)", "DELETE FROM v WHERE t < ?":
        with fails("INVALID_VALUE", match="without a zone"):
            db.execute(sql, (naive,))
        with fails("INVALID_VALUE", match="without a zone"):
            db.executemany(sql, [(naive,)] * 1000)
    row = (naive.replace(tzinfo=UTC), naive, date(2027, 1, 2), uuid4())
    with db:
        db.execute("INSERT INTO v VALUES (?, ?, ?, ?)", row)
    assert db.execute("SELECT local FROM v").fetchall() == [("2027-01-02 03:04:05",)]
    typed = inkwell.connect(daemon.address, detect_types=inkwell.PARSE_DECLTYPES)
    assert typed.execute("SELECT * FROM v").fetchall() == [row]


def test_other_types_are_adapted(db, monkeypatch):
    class Side(enum.StrEnum):
        BUY = "buy"

    values = (Side.BUY, enum.IntEnum("N", "A").A, time(1, 2), bytearray(b"x"), UUID(int=1))
    monkeypatch.setitem(inkwell.values.adapters, UUID, lambda id: id.int)
    assert db.execute("SELECT ?, ?, ?, ?, ?", values).fetchone() == ("buy", 1, "01:02:00", b"x", 1)
    assert db.execute("SELECT CAST(x'ff' AS TEXT)").fetchone() == (b"\xff",)
    with fails("INVALID_BINDING", inkwell.ProgrammingError, match="register_adapter"):
        db.execute("SELECT ?", (object(),))


def test_a_row_factory_shapes_rows(db):
    db.row_factory = inkwell.Row
    row = db.execute("SELECT 1 AS one, 'b' AS Two").fetchone()
    assert (row["ONE"], row[1], dict(row), tuple(row)) == (1, "b", {"one": 1, "Two": "b"}, (1, "b"))


def test_a_cursor_outlasts_other_statements(db, tags):
    cursor = db.execute(MANY)
    assert cursor.fetchone()[0] == 1
    with db:
        db.executemany("INSERT INTO item (tag) VALUES (?)", ((i,) for i, _ in cursor))
    assert tags() == [str(i) for i in range(2, 20001)]


def test_an_endless_result_streams_and_is_let_go(daemon, db):
    cursor = db.execute(f"{ENDLESS} SELECT i FROM n")
    assert cursor.fetchmany(100_000)[-1] == (100_000,)
    del cursor
    gc.collect()
    while "RECURSIVE" in str(daemon.activity()):
        pass
    with db:
        db.execute("INSERT INTO item (tag) VALUES ('a')")
        assert db.execute(f"{ENDLESS} SELECT i FROM n").fetchone() == (1,)


def test_rows_are_not_cut_short_in_silence(db):
    failing = db.execute(f"{ENDLESS} SELECT iif(i < 90000, i, json('{{' || i)) FROM n")
    with pytest.raises(inkwell.OperationalError, match="JSON"):
        failing.fetchall()
    db.execute("INSERT INTO item (tag) VALUES ('a')")
    cursor = db.execute(MANY)
    db.rollback()
    with pytest.raises(inkwell.ProgrammingError, match="rolled back"):
        cursor.fetchall()


@pytest.mark.parametrize("state", ["outside", "inside", "autocommit"])
@pytest.mark.parametrize("source", [list, iter])
def test_executemany_changes_all_rows_or_none(db, tags, state, source):
    db.autocommit = state == "autocommit"
    if state == "inside":
        db.execute("INSERT INTO item (tag) VALUES ('kept')")
    rows = [(f"tag {i}",) for i in range(40_000)]
    with fails("UNIQUE_VIOLATION") as caught:
        db.executemany("INSERT INTO item (tag) VALUES (?)", source([*rows, rows[0]]))
    assert caught.value.metadata["batch_row"] == "40000"
    with fails("INVALID_BINDING", match="row 40000 has 2 values"):
        db.executemany("INSERT INTO item (tag) VALUES (?)", source([*rows, (1, 2)]))
    assert db.executemany("INSERT INTO item (tag) VALUES (?)", source(rows)).rowcount == 40_000
    assert db.in_transaction != db.autocommit
    db.commit()
    assert len(tags()) == 40_000 + (state == "inside")


def test_threads_share_the_stream(daemon, db, tags):
    def work(thread):
        own = inkwell.connect(daemon.address)
        for i in range(50):
            with own:
                own.execute("INSERT INTO item (tag) VALUES (?)", (f"{thread}/{i}",))

    threads = [threading.Thread(target=work, args=(i,)) for i in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(tags()) == 400


def test_a_trigger_is_one_statement(db):
    trigger = "CREATE TRIGGER t AFTER INSERT ON item BEGIN SELECT CASE 1 WHEN 1 THEN ';' END; END;"
    with fails("INVALID_REQUEST", match="one statement"):
        db.execute(f"{trigger} DROP TABLE item")
    db.execute(trigger)


def test_a_mistake_in_connecting_names_its_cause(daemon):
    with pytest.raises(ValueError, match="unix:PATH"):
        inkwell.connect("prices.db")
    with pytest.raises(TypeError, match="timeuot"):
        inkwell.connect(daemon.address, timeuot=1)
    with fails("UNAVAILABLE", inkwell.OperationalError, match="absent"):
        inkwell.connect(f"unix:{daemon.directory}/absent", wait_for_daemon=False)

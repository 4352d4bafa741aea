import random
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import duckdb
import pandas
import polars
import pyarrow
import pytest
from daemons import ENDLESS, fails

SCHEMA = """CREATE TABLE v (
    i INTEGER, r REAL, s TEXT, b BLOB,
    d TEXT COLLATE exact_decimal, t TEXT COLLATE exact_instant)"""


def arrow_of(db, sql):
    table = pyarrow.table(db.execute(sql).fetch_arrow())
    table.validate(full=True)
    return table


@pytest.fixture
def rows(db):
    """Several pages of `v`, of which the first have only NULLs."""
    choose, start = random.Random(1), datetime(1, 1, 1, tzinfo=UTC)

    def row():
        values = (
            choose.randrange(-(2**63), 2**63),
            choose.random(),
            "é" * choose.randrange(20),
            choose.randbytes(choose.randrange(20)),
            Decimal(choose.randrange(-(10**15), 10**15)).scaleb(-choose.randrange(8)),
            start + timedelta(microseconds=choose.randrange(3 * 10**17)),
        )
        return tuple(value if choose.random() < 0.9 else None for value in values)

    made = [(None,) * 6] * 12_000 + [row() for _ in range(8_000)]
    db.execute(SCHEMA)
    db.executemany("INSERT INTO v VALUES (?, ?, ?, ?, ?, ?)", made)
    return made


@pytest.mark.parametrize(
    "library", [pyarrow.table, polars.DataFrame, lambda t: pyarrow.table(t)[7:]]
)
def test_a_result_goes_out_and_in_whole(db, rows, library):
    table = arrow_of(db, "SELECT * FROM v")
    assert table["i"].num_chunks > 2
    assert [tuple(row.values()) for row in table.to_pylist()] == rows
    frame = library(db.execute("SELECT * FROM v").fetch_arrow())
    db.execute("DELETE FROM v")
    assert db.insert_arrow("v", frame) == len(frame)
    assert db.execute("SELECT * FROM v").fetchall() == rows[-len(frame) :]


def test_pandas_and_duckdb_take_a_result(db, rows):
    result = db.execute("SELECT r, s, d FROM v").fetch_arrow()
    frame = pandas.DataFrame.from_arrow(result)
    assert (str(frame["r"].dtype), len(frame)) == ("float64", len(rows))
    total = sum(row[4] for row in rows if row[4] is not None)
    assert duckdb.from_arrow(result).sum("d").fetchone() == (total,)


def test_types_follow_the_values_or_else_the_declaration(db):
    db.execute(SCHEMA)
    empty = ["int64", "double", "string", "binary", "decimal128(38, 0)", "timestamp[us, tz=UTC]"]
    assert [str(kind) for kind in arrow_of(db, "SELECT * FROM v").schema.types] == empty
    db.execute("INSERT INTO v (t) VALUES ('2027-01-02T00:00:00.0000001+01:00')")
    table = arrow_of(db, "SELECT t, instant_date(t, 'UTC') AS day FROM v")
    assert table["t"][0].value % 1000 == 100
    assert table["day"].to_pylist() == [date(2027, 1, 1)]
    late_real = f"{ENDLESS} SELECT iif(i < 90000, i, 0.5) AS x FROM n LIMIT 90000"
    assert arrow_of(db, late_real)["x"].to_pylist()[-2:] == [89999.0, 0.5]


@pytest.mark.parametrize("values", ["(1), ('a')", "(9007199254740993), (0.5)"])
def test_no_value_is_changed_to_fit_its_column(db, values):
    with fails("INVALID_VALUE", match="column1.*CAST"):
        db.execute(f"VALUES {values}").fetch_arrow()


def test_a_data_frame_is_inserted_by_name(db):
    db.execute('CREATE TABLE "odd ""name" (flag, kind, small, day, local)')
    naive = datetime(2027, 1, 2, 3, 4, 5)
    frame = pandas.DataFrame({
        "local": [naive, None], "day": [naive.date(), None],
        "kind": pandas.Categorical(["a", None]),
        "small": pandas.array([255, None], "UInt8"), "flag": [True, False],
    })  # fmt: skip
    db.insert_arrow('odd "name', frame)
    assert db.execute('SELECT * FROM "odd ""name"').fetchall() == [
        (1, "a", 255, "2027-01-02", "2027-01-02 03:04:05"),
        (0, None, None, None, None),
    ]
    db.execute(SCHEMA)
    with fails("INVALID_VALUE", match="without a zone"):
        db.insert_arrow("v", pandas.DataFrame({"t": [naive]}))
    with fails("INVALID_VALUE", match="the column s has Arrow's type"):
        db.insert_arrow("v", pyarrow.table({"s": [[1]]}))

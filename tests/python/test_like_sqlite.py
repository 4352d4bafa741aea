"""Seeded programs give the same results through sqlite3 and through Inkwell."""

import random
import sqlite3

import inkwell
import pytest

SCHEMA = """
CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT UNIQUE, n INTEGER CHECK (n IS NOT 13), any);
CREATE TABLE log (id INTEGER);
CREATE TRIGGER logged AFTER DELETE ON t BEGIN INSERT INTO log VALUES (old.id); END;
"""
VALUES = [None, 0, -1, 2**63 - 1, -(2**63), 0.1, 1e300, "", "é\0'😀", "007", b"", b"\0\xff", True]


def step_of(choose):
    """A function of a connection that gives a cursor, or None."""
    key, name, n = choose.randrange(30), f"n{choose.randrange(40)}", choose.randrange(20)
    value, size = choose.choice(VALUES), choose.randrange(5)
    named = {"name": name, "n": n, "unused": 1}
    pairs = [(value, key)] * (size + 1)
    return choose.choice([
        lambda db: db.execute("INSERT INTO t (name, n, any) VALUES (?, ?, ?)", (name, n, value)),
        lambda db: db.execute("/* ; */ insert into t (name, n) values (:name, :n);", named),
        lambda db: db.execute("REPLACE INTO t VALUES (?1, ?2, ?1, ?3)", [key, name, value]),
        lambda db: db.execute("UPDATE t SET n = n + 1 WHERE id > ? RETURNING id, n", (key,)),
        lambda db: db.execute("DELETE FROM t WHERE n = @n", named),
        lambda db: db.executemany("UPDATE t SET any = ? WHERE id = ?", pairs),
        lambda db: db.executemany("UPDATE t SET any = :n WHERE name = :name OR n = :n", [named]),
        lambda db: db.execute("SELECT *, typeof(any) AS kind FROM t WHERE id >= ?", (key,)),
        lambda db: db.execute("WITH x AS (SELECT count(*) FROM log) SELECT *, ? FROM x", [value]),
        lambda db: db.execute(f"CREATE TABLE IF NOT EXISTS extra{size} (a)"),
        lambda db: db.execute("SELECT name FROM sqlite_schema WHERE name GLOB 'extra*' ORDER BY 1"),
        lambda db: db.execute("SELECT * FROM missing"),
        lambda db: db.execute("SELECT ?, ?", (1,)),
        lambda db: db.execute("SELECT 1; SELECT 2"),
        lambda db: db.executescript(f"DELETE FROM t WHERE id = {key}; SELECT 1;"),
        lambda db: db.commit(),
        lambda db: db.rollback(),
    ])  # fmt: skip


def outcome_of(step, db):
    try:
        cursor = step(db)
    except (sqlite3.Error, inkwell.Error) as error:
        return type(error).__name__, db.in_transaction
    if cursor is None:
        return db.in_transaction
    names = cursor.description and [column[0] for column in cursor.description]
    rows = cursor.fetchone(), cursor.fetchmany(2), next(cursor, None), cursor.fetchall()
    return names, repr(rows), cursor.rowcount, cursor.lastrowid, db.in_transaction


@pytest.mark.parametrize("seed", range(4))
def test_a_program_has_the_same_outcomes(daemon, seed):
    options = {"isolation_level": None} if seed == 0 else {}
    ours, theirs = (
        inkwell.connect(daemon.address, **options),
        sqlite3.connect(":memory:", **options),
    )
    for db in ours, theirs:
        db.executescript(SCHEMA)
    choose = random.Random(seed)
    for index in range(600):
        step = step_of(choose)
        assert outcome_of(step, ours) == outcome_of(step, theirs), (index, step.__code__)
    assert ours.execute("SELECT count(*) FROM t").fetchone()[0] > 0


def test_unlike_sqlite3_no_rows_begin_no_transaction(db):
    assert db.executemany("INSERT INTO item (tag) VALUES (?)", []).rowcount == 0
    assert not db.in_transaction

import math
import os
import random
import sqlite3
import struct
import subprocess
from dataclasses import dataclass
from decimal import Decimal

import inkwell
import pytest

SCHEMA = """
PRAGMA user_version = 7;
CREATE TABLE child (id INTEGER PRIMARY KEY AUTOINCREMENT,
  parent REFERENCES "odd ""parent", twice AS (id * 2));
CREATE TABLE "odd ""parent" (name TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE note (body TEXT);
CREATE TABLE any_value (v);
CREATE TABLE log (id);
CREATE INDEX by_parent ON child (parent);
CREATE VIEW names AS SELECT name FROM "odd ""parent" -- a last comment
;
CREATE TRIGGER logged AFTER INSERT ON child BEGIN INSERT INTO log VALUES (new.id); END;
CREATE VIRTUAL TABLE words USING fts5(body, content='note');
CREATE VIRTUAL TABLE boxes USING rtree(id, low, high);
INSERT INTO "odd ""parent" VALUES ('a');
INSERT INTO child (parent) VALUES ('a'), ('a'), ('a');
DELETE FROM child WHERE id = 3;
INSERT INTO note (rowid, body) VALUES (5, 'quick fox'), (9, 'slow dog');
INSERT INTO words (words) VALUES ('rebuild');
INSERT INTO boxes VALUES (1, 0.5, 2), (2, 10, 20);
INSERT INTO any_value VALUES (CAST(x'ff00fe' AS TEXT));
ANALYZE;
"""
CHECKS = {
    "SELECT rowid, body FROM words WHERE words MATCH 'dog'": [(9, "slow dog")],
    "SELECT id FROM boxes WHERE low < 1": [(1,)],
    "SELECT * FROM child": [(1, "a", 2), (2, "a", 4)],
    "SELECT (SELECT count(*) FROM log), * FROM sqlite_sequence": [(3, "child", 3)],
    "SELECT stat FROM sqlite_stat1 WHERE idx = 'by_parent'": [("2 2",)],
    "SELECT * FROM names": [("a",)],
    "SELECT hex(v), typeof(v) FROM any_value LIMIT 1": [("FF00FE", "text")],
}


def fill(db):
    choose = random.Random(1)
    reals = [struct.unpack("d", choose.randbytes(8))[0] for _ in range(2000)]
    values = [real for real in reals if not math.isnan(real)]
    values += [choose.randrange(10**8) / 10 ** choose.randrange(8) for _ in range(2000)]
    values += [
        math.inf,
        5e-324,
        2.0,
        -(2**63),
        b"",
        b"\0",
        "",
        "a'b\nc",
        "\\n\n",
        "\r\n\x1b\0é",
        None,
    ]
    db.executescript(SCHEMA)
    db.executemany("INSERT INTO any_value VALUES (?)", [(value,) for value in values])
    db.commit()
    return [repr((value,)) for value in values]


def check(db, values):
    assert {query: db.execute(query).fetchall() for query in CHECKS} == CHECKS
    assert [repr(row) for row in db.execute("SELECT v FROM any_value WHERE rowid > 1")] == values
    db.execute("INSERT INTO note (rowid, body) VALUES (10, 'new')")
    db.execute("INSERT INTO words (rowid, body) VALUES (10, 'new')")
    db.execute("INSERT INTO words (words, rank) VALUES ('integrity-check', 1)")
    db.commit()


def stock_shell(path, script):
    program = f"{os.environ['INKWELL_TOOLS']}/sqlite3"
    return subprocess.run(
        [program, "-bail", path], input=script.encode(), stdout=subprocess.PIPE, check=True
    ).stdout


def test_stock_sqlite_loads_a_dump(daemon, command):
    values = fill(inkwell.connect(daemon.address))
    dump = command("dump")
    assert dump.replace("\n", "").isprintable()
    stock_shell(daemon.directory / "copy.db", dump)
    check(copy := sqlite3.connect(daemon.directory / "copy.db"), values)
    assert copy.execute("PRAGMA user_version").fetchone() == (7,)


@pytest.mark.parametrize("form", ["file", "dump"])
def test_a_stock_database_is_loaded(daemon, command, form):
    values = fill(old := sqlite3.connect(daemon.directory / "old.db"))
    old.executescript(
        'CREATE TABLE legacy (a CHECK (a != "bad")); CREATE VIEW hello AS SELECT "hello"'
    )
    if form == "file":
        assert command("load", "old.db").startswith("8 tables and ")
    else:
        # That shell's dump has neither malformed text nor text after a NUL.
        old.executescript("DELETE FROM any_value WHERE rowid = 1 OR instr(v, char(27))")
        command("load", stdin=stock_shell(daemon.directory / "old.db", ".dump --preserve-rowids"))
        db = inkwell.connect(daemon.address, autocommit=True)
        db.execute("INSERT INTO any_value (rowid, v) VALUES (1, CAST(x'ff00fe' AS TEXT))")
        values = [value for value in values if "x1b" not in value]
    check(db := inkwell.connect(daemon.address), values)
    assert db.execute("SELECT * FROM hello").fetchall() == [("hello",)]


@dataclass
class Run:
    id: str


def test_dump_then_load_keeps_everything(daemon, command, second):
    db = inkwell.connect(daemon.address)
    values = fill(db)
    plan = [
        "CREATE TABLE exact (d TEXT COLLATE exact_decimal UNIQUE, t TEXT COLLATE exact_instant)"
    ]
    keyed = inkwell.Transaction("key").sql("INSERT INTO exact VALUES ('1.500', '2027-01-02')")
    db.run(inkwell.migrate("m", plan))
    db.run(keyed.emit(inkwell.Envelope("1", "t")))
    db.run(inkwell.register_template("one", "SELECT 1"))
    runs = db.run(inkwell.register_entity(Run, "runs", identity="id"))
    stored = db.run(runs.insert(Run("r")))
    dump = command("dump")
    assert "('1.500','2027-01-02')" in dump

    second("load", stdin=dump)
    assert second("dump") == dump
    second("check")
    check(copy := inkwell.connect(second.daemon.address), values)
    assert (copy.run(inkwell.migrate("m", plan)), copy.run(keyed).replayed) == ([], True)
    assert (copy.run(runs.get("r")), next(copy.subscribe("a")).sequence) == (stored, 1)
    assert copy.execute("SELECT d FROM exact").fetchall() == [(Decimal("1.500"),)]
    for sql in "DELETE FROM __inkwell_templates", "DELETE FROM words_data":
        with pytest.raises(inkwell.OperationalError, match="reserved|may not be modified"):
            copy.execute(sql)


def test_a_script_may_do_what_sqlite_allows(daemon, command):
    script = """\ufeff.headers on\r
        PRAGMA journal_mode = OFF; DROP TABLE IF EXISTS [a b];\r
        CREATE TEMP TABLE scratch AS SELECT "text" AS x; BEGIN;\r
        CREATE TABLE [a b] AS SELECT * FROM scratch; COMMIT; SELECT * FROM [a b]; VACUUM;"""
    assert command("load", stdin=script) == "1 table and 1 row loaded\n"
    old_mac = "CREATE TABLE b (x);\r-- a comment\rINSERT INTO b VALUES (1);\r"
    assert command("load", stdin=old_mac) == "1 table and 1 row loaded\n"


@pytest.mark.parametrize(
    "last, part",
    [
        ("ATTACH 'other.db' AS other;", "line 2: a script cannot reach other files"),
        ("VACUUM INTO 'other.db';", "cannot reach other files"),
        ("SELECT load_extension('./other');", "not authorized"),
        (".output other.db", "command of a shell"),
        ("SELEC 1;", 'line 2: near "SELEC"'),
        ("BEGIN; INSERT INTO a VALUES (1);", "cut short"),
        ("CREATE TABLE c (p REFERENCES a); INSERT INTO c VALUES (9);", "BROKEN_FOREIGN_KEYS"),
        ("CREATE TABLE item (x);", "in the database already"),
    ],
)
def test_a_load_that_fails_leaves_nothing(daemon, db, command, last, part):
    assert part in command.failure(
        "load", stdin=f"CREATE TABLE a (id INTEGER PRIMARY KEY);\n{last}"
    )
    assert db.execute("SELECT name FROM sqlite_schema WHERE name IN ('a', 'c')").fetchall() == []
    assert not (daemon.directory / "other.db").exists()


def test_the_pragma_of_a_load_opens_nothing_that_is_there(db):
    db.run(inkwell.register_template("one", "SELECT 1"))
    with pytest.raises(inkwell.OperationalError, match="foreign_keys=OFF"):
        db.executescript("BEGIN; PRAGMA inkwell_load")
    db.rollback()
    db.executescript(
        "PRAGMA foreign_keys=OFF; BEGIN; PRAGMA inkwell_load; PRAGMA writable_schema=ON"
    )
    for sql in "DELETE FROM __inkwell_templates", "DROP TABLE ITEM", "DELETE FROM sqlite_schema":
        with pytest.raises(inkwell.OperationalError, match="already|may not be modified"):
            db.execute(sql)

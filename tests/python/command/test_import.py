import math
import random
import struct
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

import inkwell
import pytest

CLEAN = """\
symbol,close,volume,day,at,note
007,1234.50,1200,2027-01-13,2027-01-13T16:00:00Z,"two
lines, and ""quotes\"""
É,-0.25,,2027-02-14,2027-02-14T09:30:00-05:00,
"""
ROWS = [
    ("007", Decimal("1234.50"), 1200, "2027-01-13", datetime(2027, 1, 13, 16, tzinfo=UTC),
     'two\nlines, and "quotes"'),
    ("É", Decimal("-0.25"), None, "2027-02-14", datetime(2027, 2, 14, 14, 30, tzinfo=UTC), None),
]  # fmt: skip
EUROPEAN = """\
Prices;;;;;

Symbol;CLOSE;Volume;Day;At;Note;
007;1.234,50;1 200;13.01.2027;13.01.2027 16:00 UTC;"two
lines, and ""quotes\""";
;;;;;;
É;−0,25;;14.02.2027;14.02.2027 09:30:00,000 -0500;;
"""
AMERICAN = """\
"symbol", "close", "volume", "day", "at", "note"
007, "1,234.50", 1200, 1/13/2027, "Jan 13, 2027 4:00 PM GMT", "two
lines, and ""quotes\"""
É, -.25, , 14-Feb-2027, 2027/02/14 9:30 AM -05:00,"""
JSON_LINES = """\
{"symbol": "007", "close": 1234.50, "volume": 1200, "day": "2027-01-13", "at": "2027-01-13T16:00:00Z", "note": "two\\nlines, and \\"quotes\\""}

{"At": "2027-02-14T09:30:00-05:00", "symbol": "\\u00c9", "close": "-0.25", "day": "2027-02-14", "note": null}
"""  # noqa: E501


def select(daemon, sql="SELECT * FROM t"):
    return inkwell.connect(daemon.address).execute(sql).fetchall()


@pytest.mark.parametrize(
    "data, options",
    [
        (CLEAN.encode(), []),
        (CLEAN.replace("\n", "\r\n").encode("utf-8-sig"), []),
        (CLEAN.replace("\n", "\r").encode(), []),
        (CLEAN.replace(",", "\t").replace("lines\t", "lines,").encode(), []),
        (CLEAN.encode("utf-16"), ["--encoding=utf-16"]),
        (CLEAN.replace(",,", ",NA,").encode("cp1252"), ["--encoding=windows-1252", "--null=NA"]),
        (EUROPEAN.encode(), []),
        (AMERICAN.encode(), []),
        (JSON_LINES.encode(), []),
    ],
    ids=range(9),
)
def test_a_file_as_people_save_it_gives_the_clean_rows(daemon, command, data, options):
    command("import", "t", "--create", *options, stdin=data)
    (daemon.directory / "file").write_bytes(data)
    assert command("import", "t", "file", *options) == "2 rows imported\n"
    assert select(daemon) == ROWS * 2
    assert select(daemon, "SELECT strict FROM pragma_table_list('t')") == [(1,)]


@pytest.mark.parametrize(
    "values, declared",
    [
        (["1", "-2"], "INTEGER"),
        (["TRUE", "false"], "INTEGER"),
        (["1"] * 300_000 + ["007"], "TEXT"),
        (["1"] * 300_000 + ["0.5"], "TEXT COLLATE exact_decimal"),
        (["1.5e-7", "2"], "TEXT COLLATE exact_decimal"),
        (["1.5e-70", "2"], "REAL"),
        (["12", "13", "A4"], "TEXT"),
        (["+4412345"], "TEXT"),
        (["12E345", "5E3"], "TEXT"),
        (["192.168.100.200"], "TEXT"),
        (["1.2.27"], "TEXT"),
        (["1" * 40], "TEXT"),
        (["x'00'"], "BLOB"),
    ],
    ids=range(13),
)
def test_a_new_column_suits_every_row(command, values, declared):
    output = command("import", "t", "--create", stdin="\n".join(["a", *values]))
    assert f'"a" {declared}\n' in output


@pytest.mark.parametrize(
    "column, value, option, stored",
    [
        ("DATE", "01/02/2027", "--date-order=dmy", "2027-02-01"),
        ("DATE", "01/02/2027", "--date-order=mdy", "2027-01-02"),
        ("INTEGER", '"1,234"', "--decimal-mark=.", "1234"),
        ("REAL", '"1,234"', "--decimal-mark=,", "1.234"),
        ("INTEGER", "n/a", "--null=n/a", None),
        ("TEXT", "caf\xe9", "--encoding=latin1", "café"),
        ("TEXT COLLATE exact_instant", "2027-07-01 12:00", "--time-zone=Europe/Paris",
         "2027-07-01T12:00:00.0000000+02:00"),
    ],
)  # fmt: skip
def test_what_is_unclear_names_the_option_that_settles_it(
    daemon, command, column, value, option, stored
):
    command("sql", f"CREATE TABLE t (id, a {column})")
    data = f"id,a\n1,{value}\n".encode("latin1")
    message = command.failure("import", "t", stdin=data)
    assert "line 2" in message and option.split("=")[0] in message
    command("import", "t", option, stdin=data)
    assert select(daemon, "SELECT CAST(a AS TEXT) FROM t") == [(stored,)]


@pytest.mark.parametrize(
    "last, parts",
    [
        ("x,1,", ["column id", "'x'"]),
        ("1.23457E+11,1,", ["column id", "not an integer"]),
        ("5,1,", ["UNIQUE", "with id = 5", "--on-conflict"]),
        ("0,,", ["NOT NULL", "with d = NULL"]),
        ("0,1e40,", ["with d = 1e40"]),
        ("0,1,2027-10-31 02:30", ["column at", "occurs twice"]),
        ("0,1,2027-02-30T00:00:00Z", ["column at", "2027-02-30"]),
        ("0,1", ["2 fields", "header 3"]),
        ('0,"1,', ["never closed"]),
        ('0,"1"2,', ["closing quote"]),
    ],
)
def test_a_late_mistake_is_placed_and_leaves_nothing(daemon, command, last, parts):
    command("sql", """CREATE TABLE t (id INTEGER PRIMARY KEY, d TEXT COLLATE exact_decimal NOT NULL,
                                      at TEXT COLLATE exact_instant)""")  # fmt: skip
    data = "id,d,at\n" + "".join(f"{i},1,\n" for i in range(1, 50_000)) + last
    message = command.failure("import", "t", "--time-zone=Europe/Paris", stdin=data)
    assert all(part in message for part in ["line 50001", *parts]), message
    assert select(daemon) == []


@pytest.mark.parametrize(
    "data, part",
    [
        ("id,tga\n1,a", "no column 'tga'"),
        ("id,ID\n1,2", "named twice"),
        ("1,a\n2,b", "--no-header"),
        ("1,a\nid,tag\n2,b", "--skip-lines 1"),
        (",id\n0,1", "--ignore ''"),
        ("", "no header"),
        ("tag,id\na,1\nTotal,", "--totals skip"),
        ('[{"id": 1}]', "does not name"),
        ('{"id": 1}\n{"id": 2', "line 2: the JSON is not valid"),
        ("id\n1".encode("utf-16"), "--encoding"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(db, command, data, part):
    assert part in command.failure("import", "item", stdin=data)


def test_a_stray_word_does_not_make_a_new_column_text(daemon, command):
    data = "a,b\n1.5, x \n2.5,y\nn/a,z\nTotal,"
    assert "line 4, column a" in command.failure(
        "import", "t", "--create", "--totals=skip", stdin=data
    )
    command("import", "t", "--create", "--totals=skip", "--null=n/a", stdin=data)
    assert select(daemon) == [(Decimal("1.5"), "x"), (Decimal("2.5"), "y"), (None, "z")]


def test_conflicts_steps_and_defaults(daemon, command):
    command(
        "sql",
        "CREATE TABLE t (id INTEGER PRIMARY KEY, full_name TEXT DEFAULT 'none', twice AS (2 * id))",
    )
    message = command.failure(
        "import", "t", "--commit-every=2", "--no-header", stdin="1,a\n2,b\n3,c\nx,d"
    )
    assert "2 rows are committed, the last from line 2" in message
    assert (
        command("import", "t", "--on-conflict=skip", stdin="id\n2\n3")
        == "1 row imported, 1 skipped\n"
    )
    command("import", "t", "--on-conflict=update", "--ignore=x", stdin="x,Full Name,id\n,new,1")
    command("import", "t", stdin='{"id": 4, "full_name": {"a": [1.10, "x"]}}\n{"id": 5}')
    assert select(daemon, "SELECT full_name FROM t") == [
        ("new",),
        ("b",),
        ("none",),
        ('{"a":[1.10,"x"]}',),
        ("none",),
    ]


def test_csv_makes_formulas_plain_text(command):
    query = (
        """SELECT '=1+1' AS "@a", '-x' AS b, -5 AS c, '-5' AS d, ' +1' AS e, '' AS f, NULL AS g"""
    )
    done = command.run("sql", "--format=csv", query)
    assert done.stdout == b""""'@a",b,c,d,e,f,g\n"'=1+1","'-x",-5,"-5","' +1","",\n"""
    assert b"4 values" in done.stderr
    assert command("sql", "--format=csv", "--verbatim", "SELECT '=1' AS a") == "a\n=1\n"


def test_a_streamed_result_prints_as_the_same_csv_as_a_whole_one(command):
    values = [
        "-9223372036854775807 - x % 2",
        "-2.2250738585072014e-308 * x",
        """printf('%.*c', x % 40, '"')""",
        "iif(x % 3, '=' || x, 'inf')",
        "zeroblob(x % 50)",
        "decimal_mul('-1.5', x)",
        "NULL",
        "CASE x % 4 WHEN 0 THEN x WHEN 1 THEN CAST(x'22FF' AS TEXT) WHEN 2 THEN x'' END",
    ]
    query = f"SELECT {', '.join(values)} FROM (SELECT value AS x FROM generate_series(1, 3000))"
    streamed = command.run("sql", "--format=csv", query)
    whole = command.run("sql", "--format=csv", query, "CREATE TABLE t (a)")
    assert streamed.stdout.count(b"\n") == 3001
    assert streamed.stdout == whole.stdout
    assert b"2002 values" in streamed.stderr  # With the two names that start with a minus.


def any_text(choose):
    parts = [
        "",
        " ",
        ",",
        ";",
        '"',
        "\n",
        "\r\n",
        "\r",
        "\t",
        "\0",
        "=",
        "é😀",
        "007",
        "1.5",
        "x'00'",
        "\\",
        "\ufeff",
        "true",
    ]
    return "".join(choose.choices(parts, k=choose.randrange(4)))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("form", ["csv", "json"])
def test_a_seeded_round_trip_loses_nothing(daemon, command, form, seed):
    choose = random.Random(seed)

    def real():
        number = struct.unpack("d", choose.randbytes(8))[0]
        return choose.choice([math.inf, -0.5, 2.0, 1e22, 0.0 if math.isnan(number) else number])

    makers = [
        lambda: choose.randrange(-(2**63), 2**63),
        real,
        lambda: any_text(choose),
        lambda: choose.randbytes(choose.randrange(4)),
        lambda: Decimal(choose.randrange(-(10**20), 10**20)).scaleb(-choose.randrange(9)),
        lambda: datetime.fromtimestamp(choose.random() * 4e9, timezone(timedelta(hours=-3))),
        lambda: choose.choice(makers[:4])(),
    ]
    rows = [[make() if choose.random() < 0.6 else None for make in makers] for _ in range(3000)]
    with inkwell.connect(daemon.address) as db:
        for name in "t", "copy":
            db.execute(f"""CREATE TABLE {name} (i INTEGER, r REAL, s TEXT, b BLOB,
                d TEXT COLLATE exact_decimal, "a,t" TEXT COLLATE exact_instant, v ANY) STRICT""")
        db.executemany("INSERT INTO t VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
    text = command("sql", f"--format={form}", "--verbatim", "SELECT * FROM t")
    command("import", "copy", "--verbatim", stdin=text)
    assert list(map(repr, select(daemon, "SELECT * FROM copy"))) == list(map(repr, select(daemon)))


def test_a_read_right_after_a_load_that_overfills_the_wal_is_not_ended(daemon):
    daemon.start("--max-wal-size=1MiB")
    writer, reader = (inkwell.connect(daemon.address, autocommit=True) for _ in range(2))
    writer.execute("CREATE TABLE t (a)")
    writer.execute("INSERT INTO t SELECT zeroblob(100000) FROM generate_series(1, 1000)")
    while daemon.database.stat().st_size < 10**6:
        pass  # Until the copy has begun.
    reader.execute("BEGIN READ")
    writer.execute("INSERT INTO t VALUES (1)")  # It waits for that checkpoint.
    assert reader.execute("SELECT count(*) FROM t").fetchone() == (1000,)


def test_what_psql_copies_out_arrives_whole(daemon, command):
    columns = "name TEXT, final INTEGER, at TEXT COLLATE exact_instant, body BLOB"
    command("sql", f"CREATE TABLE t ({columns}) STRICT")
    copied = 'name,final,at,body\n padded ,t,2027-01-04 12:00:00.25+00,\\x00ff\n"",f,,\n'
    command("import", "t", "--verbatim", stdin=copied)
    assert select(daemon) == [
        (" padded ", 1, datetime(2027, 1, 4, 12, 0, 0, 250_000, tzinfo=UTC), b"\0\xff"),
        ("", 0, None, None),
    ]

"""The exact functions and columns beside Python's fractions and time zones, and the extension."""

import datetime as dt
import json
import math
import os
import random
import sqlite3
import statistics
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

from support import COMMAND, DAEMON, EXTENSION, ProcessTest

HALF = Fraction(1, 2)
# Each rounds a magnitude, and is told whether the number is negative.
MODES = {
    "half_up": lambda x, negative: math.floor(x + HALF),
    "half_down": lambda x, negative: math.ceil(x - HALF),
    "half_even": lambda x, negative: round(x),
    "up": lambda x, negative: math.ceil(x),
    "down": lambda x, negative: math.floor(x),
    "ceiling": lambda x, negative: math.floor(x) if negative else math.ceil(x),
    "floor": lambda x, negative: math.ceil(x) if negative else math.floor(x),
}
# With a skipped midnight, half an hour of daylight saving, a skipped day and an odd offset.
ZONES = [
    *["America/New_York", "Europe/London", "America/Sao_Paulo", "America/Havana", "UTC"],
    *["Australia/Lord_Howe", "Pacific/Apia", "Asia/Kathmandu", "US/Central"],
]


def rounded(number, digits, mode="half_up"):
    unit = Fraction(10) ** -digits
    magnitude = MODES[mode](abs(number) / unit, number < 0) * unit
    return -magnitude if number < 0 else magnitude


def fits(number):
    return any(
        (number * 10**scale).denominator == 1 and abs(number) * 10**scale < 2**96
        for scale in range(29)
    )


def first_moment(day, zone):
    """Searches, so that it shares no rule with the daemon."""
    moment = dt.datetime.combine(day, dt.time(), dt.UTC) - dt.timedelta(hours=15)
    while moment.astimezone(zone).date() < day:
        moment += dt.timedelta(minutes=15)
    return moment


def truncated(moment, unit, zone):
    local = moment.astimezone(zone)
    within = dt.timedelta(microseconds=local.microsecond)
    if unit in ("second", "minute", "hour"):
        within += dt.timedelta(seconds=local.second * (unit != "second"))
        return moment - within - dt.timedelta(minutes=local.minute * (unit == "hour"))
    day = local.date()
    starts = {
        "day": day,
        "week": day - dt.timedelta(day.weekday()),
        "month": day.replace(day=1),
        "quarter": day.replace(month=(day.month - 1) // 3 * 3 + 1, day=1),
        "year": day.replace(month=1, day=1),
    }
    return first_moment(starts[unit], zone)


class ExactTest(ProcessTest):
    def setUp(self):
        super().setUp()
        self.random = random.Random(int(os.environ.get("INKWELL_SEED", 1)))
        daemon = self.spawn(DAEMON, "--database", "test.db", "--listen", "unix:inkwell.sock")
        self.await_log(daemon, "serving")

    def rows(self, sql):
        lines = self.succeed(COMMAND, "shell", "--format", "json", input=sql + ";").splitlines()
        return [tuple(json.loads(line).values()) for line in lines]

    def store(self, columns, rows):
        values = ", ".join(f"({', '.join(map(repr, row))})" for row in rows)
        self.rows(f"CREATE TABLE t({columns}) STRICT; INSERT INTO t VALUES {values}")

    def other_program(self, extension=True):
        connection = sqlite3.connect(self.directory / "test.db", autocommit=True)
        self.addCleanup(connection.close)
        if extension:
            connection.enable_load_extension(True)
            connection.load_extension(str(EXTENSION))
        return connection

    def answers(self, sql):
        """The daemon's rows, which the extension must give too."""
        rows = self.rows(sql)
        self.assertEqual(self.other_program().execute(sql).fetchall(), rows)
        return rows

    def any_decimal(self, most_digits=28):
        digits = self.random.randint(1, self.random.choice([2, 6, most_digits]))
        units = self.random.randrange(1 - 10**digits, 10**digits)
        number = Decimal(f"{units}E-{self.random.randint(0, self.random.choice([3, most_digits]))}")
        return f"{number:E}" if self.random.random() < 0.2 else f"{number:f}"

    def any_moment(self):
        # In the weeks in which clocks change, and around the day that Samoa skipped.
        year, month, day = self.random.choice(
            [(2027, 3, 13), (2027, 3, 27), (2027, 11, 6), (2017, 10, 14), (2018, 2, 17)]
            + [(2027, 4, 3), (2011, 12, 29), (2027, 12, 30)]
        )
        minutes = self.random.choice([30 * self.random.randrange(144), self.random.random() * 4320])
        return dt.datetime(year, month, day, tzinfo=dt.UTC) + dt.timedelta(minutes=minutes)

    def spelled(self, moment):
        offset = dt.timedelta(minutes=15 * self.random.randint(-56, 56))
        return moment.astimezone(dt.timezone(offset)).isoformat()

    def test_quotients_and_roundings(self):
        cases = []
        while len(cases) < 3000:
            a, b = self.any_decimal(), self.any_decimal()
            digits = self.random.choice([0, 1, 2, self.random.randint(-28, 28)])
            mode = self.random.choice(list(MODES))
            x, y = Fraction(a), Fraction(b)
            results = y and (rounded(x / y, digits, mode), rounded(x, digits, mode), abs(x))
            if results and all(map(fits, results)):
                cases.append(((a, b, digits, mode), results))
        self.store("a TEXT, b TEXT, digits INT, mode TEXT", [given for given, _ in cases])
        rows = self.answers(
            "SELECT decimal_div(a, b, digits, mode), decimal_round(a, digits, mode), decimal_abs(a)"
            " FROM t ORDER BY rowid"
        )
        for (given, expected), row in zip(cases, rows, strict=True):
            self.assertEqual(tuple(map(Fraction, row)), expected, given)

    def test_means_and_deviations_over_a_window(self):
        terms = [self.any_decimal(22) for _ in range(1000)]
        self.store("x TEXT COLLATE exact_decimal", [(term,) for term in terms])
        rows = self.answers(
            "SELECT decimal_avg(x, 4) OVER w, stddev(x) OVER w, stddev(CAST(x AS REAL)) OVER w"
            " FROM t WINDOW w AS (ORDER BY rowid ROWS 3 PRECEDING)"
        )
        self.assertEqual(rows[0][1:], (None, None))
        for index, (mean, exact, of_reals) in list(enumerate(rows))[1:]:
            window = [Fraction(term) for term in terms[max(index - 3, 0) : index + 1]]
            self.assertEqual(Fraction(mean), rounded(statistics.mean(window), 4), window)
            self.assertTrue(math.isclose(exact, statistics.stdev(window), rel_tol=1e-15), window)
            self.assertTrue(math.isclose(of_reals, statistics.stdev(map(float, window))), window)

    def test_days_and_units_in_time_zones(self):
        units = ["second", "minute", "hour", "day", "day", "week", "month", "quarter", "year"]
        cases = [
            (self.any_moment(), self.random.choice(units), self.random.choice(ZONES))
            for _ in range(3000)
        ]
        self.store(
            "at TEXT COLLATE exact_instant, unit TEXT, zone TEXT",
            [(self.spelled(moment), unit, zone) for moment, unit, zone in cases],
        )
        rows = self.answers("SELECT instant_trunc(at, unit, zone), instant_date(at, zone) FROM t")
        for (moment, unit, name), (start, day) in zip(cases, rows, strict=True):
            zone = ZoneInfo(name)
            expected = truncated(moment, unit, zone).astimezone(zone).isoformat()
            case = (moment, unit, name)
            self.assertEqual(dt.datetime.fromisoformat(start).isoformat(), expected, case)
            self.assertEqual(day, moment.astimezone(zone).date().isoformat(), case)

    def test_columns_sort_group_and_seek_by_value(self):
        rows = [(self.any_decimal(), self.any_moment()) for _ in range(2000)]
        self.store(
            "x TEXT COLLATE exact_decimal, at TEXT COLLATE exact_instant",
            [(x, self.spelled(moment)) for x, moment in rows],
        )
        columns = {
            "x": ([Fraction(x) for x, _ in rows], lambda index: rows[index][0]),
            "at": ([at for _, at in rows], lambda index: self.spelled(rows[index][1])),
        }
        for indexed in (False, True):
            for name, (values, spell) in columns.items():
                if indexed:
                    self.rows(f"CREATE INDEX by_{name} ON t({name})")
                order = [(i + 1,) for i in sorted(range(len(values)), key=values.__getitem__)]
                self.assertEqual(self.answers(f"SELECT rowid FROM t ORDER BY {name}, 1"), order)
                groups = self.answers(f"SELECT count(*) FROM t GROUP BY {name}")
                self.assertEqual(len(groups), len(set(values)))
                chosen = self.random.sample(range(len(values)), 50)
                count = f"SELECT count(*) FROM t WHERE {name}"
                counts = " UNION ALL ".join(f"{count} <= {spell(i)!r}" for i in chosen)
                expected = [(sum(each <= values[i] for each in values),) for i in chosen]
                self.assertEqual(self.answers(counts), expected)

    def test_another_program_writes_with_the_extension_and_fails_without(self):
        self.rows(
            """CREATE TABLE t(x TEXT COLLATE exact_decimal UNIQUE
                                CHECK (decimal_abs(x) IS NOT NULL),
                              y TEXT COLLATE exact_decimal DEFAULT (decimal_div(1, 8, 3)));
               CREATE INDEX twice ON t(exact_decimal_mul(x, 2) COLLATE exact_decimal);
               CREATE VIEW total AS SELECT exact_decimal_sum(x) AS x, max(y) AS y FROM t;
               INSERT INTO t(x) VALUES ('10.5')"""
        )
        with self.assertRaises(sqlite3.OperationalError):
            self.other_program(extension=False).execute("INSERT INTO t VALUES ('9', '1')")
        insert = "INSERT INTO t(x) VALUES ('9.25')"
        self.assertNotEqual(self.attempt("sqlite3", "test.db", insert).returncode, 0)
        self.succeed("sqlite3", "test.db", f".load {EXTENSION}", insert)
        with self.assertRaises(sqlite3.IntegrityError):
            self.other_program().execute("INSERT INTO t(x) VALUES ('10.500')")
        self.assertEqual(self.answers("SELECT * FROM total"), [("19.75", "0.125")])

        self.succeed(COMMAND, "vacuum")
        self.assertNotIn("unchecked", self.succeed(COMMAND, "check"))
        self.succeed(COMMAND, "backup", "backup.db")
        self.succeed(COMMAND, "restore", "backup.db", "restored.db")
        self.succeed("litestream", "replicate", "-once", "test.db", f"file://{self.directory}/r")
        self.succeed("litestream", "restore", "-o", "replica.db", f"file://{self.directory}/r")
        for copy in ("restored.db", "replica.db"):
            sql = "PRAGMA integrity_check; SELECT x FROM t ORDER BY x"
            self.assertEqual(
                self.succeed("sqlite3", copy, f".load {EXTENSION}", sql), "ok\n9.25\n10.5\n"
            )

    def test_the_extension_leaves_the_shells_own_decimals_alone(self):
        own = "SELECT decimal_add('1.50', '0.50'), decimal_mul('1e2', '+3')"
        self.assertEqual(
            self.succeed("sqlite3", ":memory:", f".load {EXTENSION}", own),
            self.succeed("sqlite3", ":memory:", own),
        )
        ours = self.other_program().execute("SELECT decimal_add('1.50', '0.50')")
        self.assertEqual(ours.fetchall(), [("2",)])

"""`inkwell import` and `--format csv` beside psql's \\copy, each from its launch to its exit."""

import contextlib
import csv
import os
import subprocess
import tempfile
import time
from pathlib import Path

from servers import make_prices

ROWS = int(os.environ.get("ROWS", 1_000_000))
PRICES = 0
FOLDER = tempfile.TemporaryDirectory()


def workloads_for(ours, theirs, slow_disk):
    if slow_disk:
        return []
    source, copy = Path(FOLDER.name, "in.csv"), Path(FOLDER.name, "out.csv")
    with source.open("w") as file:
        csv.writer(file).writerows([("id", "symbol", "close", "volume"), *make_prices(ROWS)])

    def inkwell(*arguments):
        return ["bazel-bin/client/inkwell", *arguments, "--address", ours.address]

    def psql(command):
        return [
            f"{os.environ['POSTGRES']}/bin/psql",
            "-qh",
            theirs.directory,
            "-Upostgres",
            "-c",
            command,
        ]

    def timed(server, command, loads):
        def form(seconds):
            with (
                contextlib.closing(server.connect(autocommit=True)) as db,
                copy.open("w") as output,
            ):
                if loads:
                    db.execute(server.empty)
                start = time.perf_counter()
                subprocess.run(command, stdout=output, check=True)
                rate = ROWS / (time.perf_counter() - start)
                assert db.execute("SELECT count(*) FROM loaded").fetchone() == (ROWS,)
            assert loads or copy.read_bytes().count(b"\n") == ROWS + 1
            return rate

        return form

    # It keeps every row, but is no mere list of the table.
    query = "SELECT * FROM loaded WHERE volume >= 0"
    return [
        (
            f"import of {ROWS:,} rows",
            timed(ours, inkwell("import", "loaded", source), loads=True),
            timed(theirs, psql(f"\\copy loaded from '{source}' csv header"), loads=True),
        ),
        (
            f"export of {ROWS:,} rows",
            timed(ours, inkwell("sql", "--format=csv", "SELECT * FROM loaded"), loads=False),
            timed(theirs, psql("\\copy loaded to stdout csv header"), loads=False),
        ),
        (
            f"export of {ROWS:,} rows that a query selects",
            timed(ours, inkwell("sql", "--format=csv", query), loads=False),
            timed(theirs, psql(f"\\copy ({query}) to stdout csv header"), loads=False),
        ),
    ]

"""A primary, Litestream, an S3 store and two followers under load, each killed in turn."""

import contextlib
import os
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor

import inkwell
import pytest
from daemons import ENDLESS, Daemon, eventually

from replicas.cluster import Cluster

# One insert changes three tables, and leaves the total of each equal to that of the history so far.
SCHEMA = f"""
CREATE TABLE log (n INTEGER PRIMARY KEY, value INTEGER);
CREATE TABLE total AS SELECT 0 AS value;
CREATE TABLE slot (id INTEGER PRIMARY KEY, value INTEGER, padding BLOB);
INSERT INTO slot {ENDLESS} SELECT i - 1, 0, zeroblob(900) FROM n LIMIT 1000;
CREATE TRIGGER spread AFTER INSERT ON log BEGIN
  UPDATE total SET value = value + new.value;
  UPDATE slot SET value = value + new.value WHERE id = new.value % 1000;
END;
"""
STATE = """SELECT count(*), coalesce(max(n), 0), coalesce(sum(value), 0),
                  (SELECT value FROM total), (SELECT sum(value) FROM slot) FROM log"""

WAL_LIMIT = 16 << 20
FRAME = 4096 + 24
# The size at which the daemon pauses. A Litestream that checkpoints only then meets no write.
FRAMES_AT_PAUSE = WAL_LIMIT // FRAME - WAL_LIMIT // 4 // FRAME
PRIMARY_FLAGS = [f"--max-wal-size={WAL_LIMIT}"]


class Trial:
    def __init__(self, cluster, primary, **configuration):
        self.cluster, self.primary = cluster, primary
        primary.start(*PRIMARY_FLAGS)
        self.connect(primary).executescript(SCHEMA)
        self.litestream = cluster.replicate(primary, **configuration)
        eventually(cluster.restore)
        self.followers = [cluster.follower(), cluster.follower()]
        self.seen = [set(), set()]
        self.damaged_reads = 0
        self.largest_wal = 0
        self.stopping = threading.Event()

    def connect(self, daemon):
        return inkwell.connect(daemon.address, autocommit=True)

    def write(self):
        db = self.connect(self.primary)
        while not self.stopping.is_set():
            with contextlib.suppress(inkwell.OperationalError, FileNotFoundError):
                db.execute("INSERT INTO log (value) VALUES (abs(random() % 1000000))")
                self.largest_wal = max(
                    self.largest_wal, os.stat(f"{self.primary.database}-wal").st_size
                )

    def watch(self, index):
        db = self.connect(self.followers[index][0])
        while not self.stopping.is_set():
            try:
                self.seen[index].add(db.execute(STATE).fetchone())
            except inkwell.Error as error:
                self.damaged_reads += error.reason == "CORRUPT"

    def await_followers(self):
        """Until both show a write that is made from now on."""
        newest = self.connect(self.primary).execute("SELECT max(n) FROM log").fetchone()[0] or 0

        def reached():
            for _, follow in self.followers:
                if not follow.running():  # It could not reach the store at its start.
                    follow.start()
            return all(max(seen.copy(), default=[0, 0])[1] > newest for seen in self.seen)

        eventually(lambda: self.damaged_reads or reached())

    def await_checkpoint(self):
        count = "SELECT coalesce(max(seq), 0) FROM _litestream_seq"
        db = self.connect(self.primary)
        before = db.execute(count).fetchone()
        eventually(lambda: db.execute(count).fetchone() > before)

    def run(self):
        (first, first_follow), (second, second_follow) = self.followers
        restarts = [
            self.await_checkpoint,
            first_follow.start,
            lambda: second.start("--read-only", "--follow"),
            self.cluster.start_store,
            self.litestream.start,
            lambda: self.primary.start(*PRIMARY_FLAGS),
            self.await_checkpoint,
        ]
        with ThreadPoolExecutor(6) as pool:
            work = [pool.submit(self.write) for _ in range(4)]
            work += [pool.submit(self.watch, index) for index in range(2)]
            try:
                for restart in restarts:
                    restart()
                    self.await_followers()
            finally:
                self.stopping.set()
        for each in work:
            each.result()
        assert self.primary.stop() == 0
        self.litestream.stop()

    def faults(self):
        ours = sqlite3.connect(self.primary.database)
        sums = "SELECT n, n, sum(value) OVER (ORDER BY n) FROM log UNION ALL SELECT 0, 0, 0"
        history = {(*row, row[2], row[2]) for row in ours.execute(sums)}
        faults = [f"follower {i} left the history" for i in range(2) if self.seen[i] - history]
        faults += ["a follower found damage"] * bool(self.damaged_reads)
        file = self.cluster.restore()
        if self.cluster.run(f"inkwell restore {file} {file}.checked") != 0:
            return [*faults, "the restore is damaged, and is refused"]
        restored = sqlite3.connect(file)
        for table in "log", "total", "slot":
            rows = f"SELECT * FROM {table}"
            if restored.execute(rows).fetchall() != ours.execute(rows).fetchall():
                return [*faults, "the restore differs, and passes its check"]
        return faults


def test_followers_show_a_prefix_and_a_restore_equals_the_primary(cluster, daemon):
    trial = Trial(
        cluster, daemon, min_checkpoint_page_count=FRAMES_AT_PAUSE, checkpoint_interval="0s"
    )
    trial.run()
    assert trial.faults() == []
    assert min(map(len, trial.seen)) > 5
    assert WAL_LIMIT // 2 < trial.largest_wal < 2 * WAL_LIMIT


@pytest.mark.skipif("INKWELL_SOAK" not in os.environ, reason="./dev soak runs it")
@pytest.mark.parametrize("attempt", range(10))
def test_the_long_form_has_the_shipped_configuration(attempt):
    with Cluster() as cluster, Daemon(start=False) as primary:
        trial = Trial(cluster, primary)
        trial.run()
        faults = trial.faults()
        version = os.popen(f"{cluster.folder}/litestream version").read().strip()
    print(
        f"\nRESULT {version}: {sum(map(len, trial.seen))} states, "
        f"WAL {trial.largest_wal >> 20} MiB, {faults}"
    )
    if faults and "LITESTREAM" not in os.environ:
        pytest.xfail("Litestream 0.5.10 loses commits that land during its checkpoint")
    assert faults == []

"""A follower beside a stand-in for Litestream, which can stop at any step of an update."""

import fcntl
import os
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor

import inkwell
import pytest
from daemons import COMMAND, ENDLESS, Daemon, eventually, fails

PENDING = 0x40000000
VALUES = "SELECT DISTINCT value FROM cell"


class Updater:
    def __init__(self, primary, follower):
        self.primary, self.follower = primary, follower
        self.db = inkwell.connect(primary.address, autocommit=True)
        self.db.execute(
            f"CREATE TABLE cell AS {ENDLESS} SELECT 1 AS value, zeroblob(999) FROM n LIMIT 99"
        )
        self.position = 0
        self.restore()

    def image(self, sql="SELECT 1"):
        self.db.executescript(sql)
        self.primary.command("checkpoint")
        return self.primary.database.read_bytes()

    def restore(self):
        self.follower.database.with_suffix(".tmp").write_bytes(self.image())
        self.follower.database.with_suffix(".tmp").rename(self.follower.database)
        self.record_position()

    def write(self, image):
        with self.follower.database.open("r+b", buffering=0) as file:
            fcntl.lockf(file, fcntl.LOCK_EX, 1, PENDING)
            fcntl.lockf(file, fcntl.LOCK_EX, 510, PENDING + 2)
            file.write(image)

    def record_position(self):
        self.position += 1
        (self.follower.directory / "next").write_text(f"{self.position:016x}\n")
        os.rename(self.follower.directory / "next", f"{self.follower.database}-txid")

    def update(self, sql):
        self.write(self.image(sql))
        self.record_position()


@pytest.fixture
def follower():
    with Daemon(start=False) as daemon:
        yield daemon


@pytest.fixture
def updater(daemon, follower):
    made = Updater(daemon, follower)
    follower.start("--read-only", "--follow")
    return made


def read(follower, sql=VALUES):
    return inkwell.connect(follower.address).execute(sql).fetchall()


def healthy(follower):
    try:
        return follower.command("health")
    except subprocess.CalledProcessError:
        return False


def test_a_read_sees_each_update_at_once(updater, follower):
    for value in range(2, 12):
        updater.update(f"UPDATE cell SET value = {value}")
        assert read(follower) == [(value,)]
    updater.update("ALTER TABLE cell ADD COLUMN added DEFAULT 7")
    assert read(follower, "SELECT * FROM cell")[0][2] == 7
    assert follower.status()["position"] == "000000000000000c"
    with fails("READ_ONLY_DAEMON"):
        read(follower, "DELETE FROM cell")


def test_a_subscriber_is_woken(updater, follower):
    updater.db.run(inkwell.Transaction().emit(inkwell.Envelope("first", "t", b"")))
    updater.update("SELECT 1")
    tail = subprocess.Popen(
        [COMMAND, "outbox", "tail"], cwd=follower.directory, stdout=subprocess.PIPE
    )
    try:
        assert b"first" in tail.stdout.readline()
        updater.db.run(inkwell.Transaction().emit(inkwell.Envelope("second", "t", b"")))
        updater.update("SELECT 1")
        assert b"second" in tail.stdout.readline()
    finally:
        tail.kill()


@pytest.mark.parametrize("mending", ["update", "restore"])
def test_a_torn_update_is_never_served(updater, follower, mending):
    assert read(follower) == [(1,)]
    image = updater.image("UPDATE cell SET value = 2")
    updater.write(image[: len(image) // 2])
    with fails("IO_ERROR", match="has not been completed"):
        read(follower)
    eventually(lambda: not healthy(follower))
    assert follower.status()["position"] == "0000000000000001"
    updater.update("SELECT 1") if mending == "update" else updater.restore()
    eventually(lambda: healthy(follower))
    assert read(follower) == [(2,)]


def test_a_file_that_was_torn_before_the_start_is_not_served(updater, follower):
    follower.kill()
    image = updater.image("UPDATE cell SET value = 2")
    updater.write(image[: len(image) // 2])
    follower.start("--read-only", "--follow")
    with fails("IO_ERROR"):
        read(follower)


def test_a_read_transaction_holds_an_update_up_only_so_long(updater, follower):
    follower.start("--read-only", "--follow", "--max-follow-delay=2s")
    reader = inkwell.connect(follower.address)
    reader.execute("BEGIN READ")
    assert reader.execute(VALUES).fetchall() == [(1,)]
    with ThreadPoolExecutor() as pool:
        update = pool.submit(updater.update, "UPDATE cell SET value = 2")
        with pytest.raises(inkwell.Error, match="--max-follow-delay"):
            while True:
                assert reader.execute(VALUES).fetchall() == [(1,)]
                assert read(follower) in ([(1,)], [(2,)])
        update.result()
    assert read(follower) == [(2,)]


def test_follow_needs_read_only_and_a_position(follower):
    sqlite3.connect(follower.database).execute("CREATE TABLE t (a)")
    with pytest.raises(AssertionError, match="requires --read-only"):
        follower.start("--follow")
    with pytest.raises(AssertionError, match="db-txid"):
        follower.start("--follow", "--read-only")

"""The manual's recoveries, and the scripts of the Kubernetes manifests."""

import shutil
import sqlite3
from datetime import UTC, datetime

import inkwell
import pytest
from daemons import Daemon, eventually

from replicas.cluster import commands_under, script_of


def tags_in(file):
    return file and [
        tag for (tag,) in sqlite3.connect(file).execute("SELECT tag FROM item ORDER BY id")
    ]


def add(db, cluster, *tags):
    """And waits until the replica has them."""
    with db:
        db.executemany("INSERT INTO item (tag) VALUES (?)", [(tag,) for tag in tags])
    eventually(lambda: tags[-1] in (tags_in(cluster.restore()) or []))


def test_deleted_rows_come_back_beside_later_ones(cluster, daemon, db, tags):
    cluster.replicate(daemon)
    add(db, cluster, "=kept", None, "", "last")
    restorable = datetime.now(UTC).isoformat()
    with db:
        db.execute("DELETE FROM item WHERE id < 4")
    add(db, cluster, "later")
    script = commands_under("Bring deleted rows back").replace("price", "item")
    script = script.replace("2027-01-08T09:20:00Z", restorable).replace(
        "day >= '2027-01-01'", "true"
    )
    assert cluster.run(script, daemon.directory) == 0
    assert tags() == ["=kept", None, "", "last", "later"]


def test_a_replaced_primary_is_replicated_and_followed(cluster, daemon, db, tags):
    litestream = cluster.replicate(daemon)
    add(db, cluster, "sent")
    follower, _ = cluster.follower()
    litestream.kill()
    with db:
        db.execute("INSERT INTO item (tag) VALUES ('never sent')")
    daemon.kill()
    assert (
        cluster.run(commands_under("Replace a primary"), INKWELL_DATABASE=str(daemon.database)) == 0
    )
    daemon.start()
    litestream.start()
    add(db, cluster, "new")
    assert tags() == tags_in(cluster.restore()) == ["sent", "new"]
    reader = inkwell.connect(follower.address)
    eventually(
        lambda: (
            reader.execute("SELECT tag FROM item ORDER BY id").fetchall() == [("sent",), ("new",)]
        )
    )


def start_pod(cluster, volume):
    """Gives whether the steps before the daemon have succeeded."""
    steps = (script_of("statefulset.yaml", name) for name in ("fetch", "restore"))
    return all(cluster.run(step, volume) == 0 for step in steps)


@pytest.fixture
def replicated(cluster, daemon, db):
    """With a row that has no parent."""
    litestream = cluster.replicate(daemon)
    outsider = sqlite3.connect(daemon.database)
    outsider.executescript("CREATE TABLE part (item REFERENCES item); INSERT INTO part VALUES (9)")
    add(db, cluster, "first")
    add(db, cluster, "second")
    litestream.stop()


def test_a_first_pod_starts_with_no_file(cluster, tmp_path):
    assert start_pod(cluster, tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_the_restore_of_a_pod_can_be_repeated_from_any_point(cluster, replicated, tmp_path):
    (tmp_path / "fetched.db.tmp").write_text("cut short")
    (tmp_path / "inkwell-partial-1").write_text("cut short")
    assert start_pod(cluster, tmp_path)
    restored = (tmp_path / "data.db").read_bytes()
    shutil.copy(
        tmp_path / "data.db", tmp_path / "fetched.db"
    )  # As after a kill before the last line.
    assert cluster.run(script_of("statefulset.yaml", "restore"), tmp_path) == 0
    assert start_pod(cluster, tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["data.db"]
    assert (tmp_path / "data.db").read_bytes() == restored
    assert tags_in(tmp_path / "data.db") == ["first", "second"]


def test_a_replica_that_cannot_be_restored_never_gives_an_empty_primary(
    cluster, replicated, tmp_path
):
    cluster.store.kill()
    for first in list(cluster.folder.glob("store/bucket/db/**/0000000000000001-*.ltx")):
        shutil.rmtree(first)
    cluster.start_store()
    assert not start_pod(cluster, tmp_path)
    missing = cluster.environment["LITESTREAM_REPLICA_URL"].replace("bucket", "misspelt")
    assert (
        cluster.run(
            script_of("statefulset.yaml", "fetch"), tmp_path, LITESTREAM_REPLICA_URL=missing
        )
        != 0
    )
    assert not (tmp_path / "data.db").exists()


def test_litestream_does_not_end_a_read_for_nothing(cluster):
    with Daemon(start=False) as primary:
        primary.start("--max-wal-size=1MiB")
        db = inkwell.connect(primary.address, autocommit=True)
        db.execute("CREATE TABLE item (id INTEGER PRIMARY KEY, tag)")
        cluster.replicate(
            primary,
            monitor_interval="1s",
            min_checkpoint_page_count=10**9,
            checkpoint_interval="0s",
        )
        eventually(cluster.restore)
        reader = inkwell.connect(primary.address)
        reader.execute("BEGIN READ")
        db.execute("INSERT INTO item (tag) VALUES (zeroblob(2000000))")
        eventually(lambda: "writes are slowed until Litestream" in "".join(primary.log))
        assert primary.status()["wal_held_by"] == "another process"
        assert reader.execute("SELECT count(*) FROM item").fetchone() == (0,)

import json
import os
import re
import sqlite3
import subprocess
import urllib.request
from datetime import UTC, datetime, timedelta

import inkwell
import pytest
from daemons import eventually, fails


def test_scheduled_backups_rotate_and_are_recorded(daemon, db, tmp_path):
    strangers = {"inkwell-2020-01-01T00-00-00.000Z.db.copy", "inkwell-mine.db", "notes.txt"}
    for name in strangers:
        (tmp_path / name).touch()
    assert "backup_age_ms" not in daemon.status()
    backup = ["backup", "--keep=2", "--format=json", tmp_path]
    names = [os.path.basename(json.loads(daemon.command(*backup))["file"]) for _ in range(4)]
    kept = strangers | set(names[2:])
    assert set(os.listdir(tmp_path)) == kept

    outsider = sqlite3.connect(daemon.database)
    outsider.executescript("CREATE TABLE part (item REFERENCES item); INSERT INTO part VALUES (9)")
    with pytest.raises(subprocess.CalledProcessError):
        daemon.command(*backup)
    assert set(os.listdir(tmp_path)) == kept

    daemon.start("--metrics-address=127.0.0.1:0")
    assert "backup_age_ms" in daemon.status()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    page = direct.open(re.search(r"http://\S+", "".join(daemon.log))[0]).read().decode()
    assert "\ninkwell_backup_age_seconds " in page


def test_accepting_bad_rows_accepts_no_damage(daemon, db, tmp_path):
    with db:
        db.executemany("INSERT INTO item (tag) VALUES (?)", [("needle",), ("other",)])
    daemon.command("backup", tmp_path / "backup")
    (tmp_path / "damaged").write_bytes(
        (tmp_path / "backup").read_bytes().replace(b"needle", b"thread", 1)
    )
    with pytest.raises(subprocess.CalledProcessError):
        daemon.command("restore", "--accept-bad-rows", tmp_path / "damaged", tmp_path / "restored")


def emit(db, *ids):
    db.run(inkwell.Transaction().emit(*(inkwell.Envelope(each, "t", b"") for each in ids)))


def make_older(daemon, hours):
    with sqlite3.connect(daemon.database) as outsider:
        for table in "__inkwell_outbox", "__inkwell_outbox_emissions":
            outsider.execute(
                f"UPDATE {table} SET committed_at_ms = committed_at_ms - {hours} * 3600000"
            )


def test_pruning_by_age_waits_for_consumers_and_forgets_ids(daemon, db):
    def prune():
        return json.loads(daemon.command("outbox", "prune", "--older-than=90m", "--format=json"))

    def ids():
        return {each for (each,) in db.execute("SELECT id FROM __inkwell_outbox_emissions")}

    emit(db, *(f"oldest {number}" for number in range(12_000)))
    make_older(daemon, 1)
    emit(db, "old")
    make_older(daemon, 2)
    emit(db, "new")
    deliveries = db.subscribe("slow")
    first = next(deliveries)
    age = datetime.now(UTC) - first.committed_at
    assert timedelta(hours=3) <= age < timedelta(hours=4)
    assert prune() == {"pruned_through": 0, "held_by": "slow"}
    assert len(ids()) == 12_002

    db.run(first.acknowledgment())
    assert prune() == {"pruned_through": 1, "held_by": "slow"}
    assert ids() == {"old", "new"}
    daemon.command("outbox", "delete-consumer", "slow")
    assert prune() == {"pruned_through": 2, "held_by": ""}
    emit(db, "old")
    with fails("EMISSION_EXISTS"):
        emit(db, "new")

    make_older(daemon, 2)
    daemon.start("--outbox-retention=1s")
    eventually(lambda: ids() == set())

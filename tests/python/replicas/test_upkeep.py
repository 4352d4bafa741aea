import json
import os
import re
import sqlite3
import subprocess
import urllib.request
from datetime import UTC, datetime, timedelta

import inkwell
import pytest
import yaml
from daemons import REPOSITORY, eventually, fails

RULES = REPOSITORY / "deploy/prometheus/alerts.yml"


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
    (tmp_path / "damaged").write_bytes((tmp_path / "backup").read_bytes().replace(b"needle", b"thread", 1))
    with pytest.raises(subprocess.CalledProcessError):
        daemon.command("restore", "--accept-bad-rows", tmp_path / "damaged", tmp_path / "restored")


def emit(db, *ids):
    db.run(inkwell.Transaction().emit(*(inkwell.Envelope(each, "t", b"") for each in ids)))


def make_older(daemon, hours):
    with sqlite3.connect(daemon.database) as outsider:
        for table in "__inkwell_outbox", "__inkwell_outbox_emissions":
            outsider.execute(f"UPDATE {table} SET committed_at_ms = committed_at_ms - {hours} * 3600000")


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


def test_each_alert_fires_on_its_cause_and_not_without(tmp_path):
    causes = {
        "InkwellDown": ('up{job="inkwell"}', "1x60", "0x60"),
        "InkwellHalted": ("inkwell_writer_halted", "0x60", "1x60"),
        "InkwellStorageErrors": ('inkwell_errors_total{code="DATA_LOSS"}', "1x60", "_x55 1x5"),
        "InkwellWalHeld": ("inkwell_wal_held", "0x55 1x5", "1x60"),
        "InkwellWritesWait": ("inkwell_queued_writes", "0x58 500x2", "500x60"),
        "InkwellConsumerBehind": ("inkwell_outbox_lag", "5x60", "5000x60"),
        "InkwellReplicaStale": ("inkwell_position_age_seconds", "1x60", "0+60x60"),
        "InkwellBackupOverdue": ("inkwell_backup_age_seconds", "86400x60", "99999x60"),
        "InkwellNeverBackedUp": ("inkwell_file_bytes", "1x1500", "1x1700"),
    }
    rules = yaml.safe_load(RULES.read_text())["groups"][0]["rules"]
    assert [rule["alert"] for rule in rules] == list(causes)
    source = (REPOSITORY / "server/metrics.cc").read_text()
    assert [name for name in re.findall(r"inkwell_\w+", RULES.read_text()) if f'"{name}"' not in source] == []
    tests = [
        {
            "input_series": [{"series": series, "values": values}],
            "interval": "1m",
            "promql_expr_test": [
                {
                    "expr": f'count(ALERTS{{alertname="{alert}", alertstate="firing"}}) or vector(0)',
                    "eval_time": f"{sum(map(int, re.findall(r'x(\d+)', values)))}m",
                    "exp_samples": [{"labels": "{}", "value": fires}],
                }
            ],
        }
        for alert, (series, *both) in causes.items()
        for fires, values in enumerate(both)
    ]
    (tmp_path / "tests.yml").write_text(yaml.dump({"rule_files": [str(RULES)], "tests": tests}))
    subprocess.run([f"{os.environ['INKWELL_STORES']}/promtool", "test", "rules", tmp_path / "tests.yml"], check=True)

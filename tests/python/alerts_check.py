"""tests/deploy/verify_alerts.sh runs this, with Debian's promtool."""

import re
import subprocess

import yaml
from daemons import REPOSITORY

RULES = REPOSITORY / "deploy/prometheus/alerts.yml"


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
    assert [
        name for name in re.findall(r"inkwell_\w+", RULES.read_text()) if f'"{name}"' not in source
    ] == []
    tests = [
        {
            "input_series": [{"series": series, "values": values}],
            "interval": "1m",
            "promql_expr_test": [
                {
                    "expr": f'count(ALERTS{{alertname="{alert}", alertstate="firing"}})'
                    " or vector(0)",
                    "eval_time": f"{sum(map(int, re.findall(r'x(\d+)', values)))}m",
                    "exp_samples": [{"labels": "{}", "value": fires}],
                }
            ],
        }
        for alert, (series, *both) in causes.items()
        for fires, values in enumerate(both)
    ]
    (tmp_path / "tests.yml").write_text(yaml.dump({"rule_files": [str(RULES)], "tests": tests}))
    subprocess.run(["promtool", "test", "rules", tmp_path / "tests.yml"], check=True)

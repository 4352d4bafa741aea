# Alert rules for daemons that Prometheus scrapes under the job "inkwell"; see docs/operations/monitoring.md.
groups:
  - name: inkwell
    rules:
      - alert: InkwellDown
        expr: up{job="inkwell"} == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: The daemon does not answer.}
      - alert: InkwellHalted
        expr: inkwell_writer_halted == 1
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "The writer has halted, or a copy is not served. The log has the cause."}
      - alert: InkwellStorageErrors
        # The series of a code first appears with its first failure.
        expr: |
          increase(inkwell_errors_total{code=~"DATA_LOSS|INTERNAL|UNKNOWN"}[10m]) > 0
          or (inkwell_errors_total{code=~"DATA_LOSS|INTERNAL|UNKNOWN"} unless inkwell_errors_total offset 10m)
        labels: {severity: critical}
        annotations: {summary: Calls fail on damaged data or a failing disk. Run inkwell check.}
      - alert: InkwellWalHeld
        expr: inkwell_wal_held == 1
        for: 15m
        labels: {severity: warning}
        annotations: {summary: The WAL stays past its limit.}
      - alert: InkwellWritesWait
        expr: min_over_time(inkwell_queued_writes[5m]) > 100
        labels: {severity: warning}
        annotations: {summary: Writes keep waiting. Run inkwell activity.}
      - alert: InkwellConsumerBehind
        expr: min_over_time(inkwell_outbox_lag[15m]) > 1000
        labels: {severity: warning}
        annotations: {summary: "A consumer of the outbox is behind, and keeps it from being pruned."}
      - alert: InkwellReplicaStale
        expr: inkwell_position_age_seconds > 60
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "A replica gets no updates. Either replication has stopped, or nothing writes."}
      - alert: InkwellBackupOverdue
        expr: inkwell_backup_age_seconds > 26 * 3600
        labels: {severity: warning}
        annotations: {summary: The last scheduled backup is more than a day old.}
      - alert: InkwellNeverBackedUp
        expr: inkwell_file_bytes unless inkwell_backup_age_seconds unless inkwell_position
        for: 26h
        labels: {severity: warning}
        annotations: {summary: No scheduled backup of this database has been recorded.}

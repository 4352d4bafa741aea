# Litestream 0.5.18 or newer beside inkwelld; see docs/operations/replicas.md. It takes two variables:
#   INKWELL_DATABASE        the daemon's file
#   LITESTREAM_REPLICA_URL  where the copy goes, such as s3://bucket/prices or file:///mnt/prices

# Any moment of the last hour can be restored, and at least each 30 s of the last three days.
l0-retention: 1h
snapshot:
  interval: 12h
  retention: 84h

dbs:
  - path: ${INKWELL_DATABASE}
    monitor-interval: 500ms
    # The last resort, at 1 GiB: this checkpoint blocks every write while it waits. The daemon makes
    # way for an ordinary one at --max-wal-size, so keep this at four times that.
    truncate-page-n: 262144
    # A busy daemon frees the write lock only for moments, so Litestream needs many tries.
    busy-timeout: 30s
    replica:
      url: ${LITESTREAM_REPLICA_URL}
      sync-interval: 250ms

# Litestream 0.5.18 or newer beside inkwelld; see docs/replicas.md. It takes two variables:
#   INKWELL_DATABASE        the daemon's file
#   LITESTREAM_REPLICA_URL  where the copy goes, such as s3://bucket/prices or file:///mnt/prices
dbs:
  - path: ${INKWELL_DATABASE}
    # No forced checkpoints: they block every write while they wait. A 0 would not turn them off.
    truncate-page-n: 1000000000
    # A busy daemon frees the write lock only for moments, so Litestream needs many tries.
    busy-timeout: 30s
    replica:
      url: ${LITESTREAM_REPLICA_URL}
      sync-interval: 1s

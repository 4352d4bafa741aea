# An S3 store for the tests of replicas, and the checker of Prometheus's rules.
channels: [conda-forge]
dependencies:
  - minio-server
  - prometheus=2.34.0

# Programs that the tests run against the daemon.
channels: [conda-forge]
dependencies:
  - grpcurl=1.9.3

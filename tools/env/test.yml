# Programs that the tests run against the daemon.
channels: [conda-forge]
dependencies:
  - grpcurl=1.9.3
  - curl
  - sqlite=3.53.4
  - litestream=0.5.10
  - openssl=3
  - python=3.12
  - grpcio
  - grpcio-tools
  - patchelf
  - pip
  - cmake
  - ninja

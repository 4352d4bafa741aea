# The peer in the benchmarks.
channels: [conda-forge]
dependencies:
  - postgresql=18

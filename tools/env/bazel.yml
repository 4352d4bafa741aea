# Apart from the SDK, because Bazel pins another gRPC.
channels: [conda-forge]
dependencies:
  - bazel=7.7.1

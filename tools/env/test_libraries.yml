# What only the C++ tests and benchmarks link.
channels: [conda-forge]
dependencies:
  - gtest=1.17.0
  - gmock=1.17.0
  - libpq=18

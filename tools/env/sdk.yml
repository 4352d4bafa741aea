# The compiler and every library that Inkwell links.
channels: [conda-forge]
dependencies:
  - gxx=15
  - libgrpc=1.83.1
  - libsqlite=3.53.4
  - sqlite=3.53.4
  - spdlog=1.17.0
  - cli11=2.7.2
  - nlohmann_json=3.12.0
  - simdutf=8.2.0
  - libboost-headers=1.91.0
  - mimalloc=3.4
  - prometheus-cpp=1.3.0
  - libedit
  - zlib
  - pkg-config

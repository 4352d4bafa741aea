# libFuzzer, and the compiler that instruments for it. The C++ library is that of the SDK's gcc.
channels: [conda-forge]
dependencies:
  - clangxx=22
  - compiler-rt=22
  - llvm-tools=22
  - libstdcxx-devel_linux-64=15
  - libgcc-devel_linux-64=15

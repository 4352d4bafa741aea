# For building the example on the C++ SDK; see docs/guides/cpp.md.
cmake_minimum_required(VERSION 3.25)
project(market_data CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_package(Inkwell REQUIRED)
add_executable(market_data market_data.cc)
target_link_libraries(market_data PRIVATE Inkwell::client)

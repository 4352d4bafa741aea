// What a run of the benchmarks uses, and how much it does.
#pragma once

#include <string>

namespace inkwell::bench {

struct Plan {
  std::string daemon;
  std::string command = "bazel-bin/client/inkwell";
  std::string sync_delay = "bazel-bin/tests/bench/sync_delay.so";
  std::string postgres;  // The directory that holds its bin/.
  bool peers = true;     // Whether PostgreSQL and SQLite in process are measured.
  int runs = 5;
  double seconds = 2;
  int scale = 1;
};

// How both servers are started.
enum class Setting { kDefault, kTls, kHttp, kSlowSync };

}  // namespace inkwell::bench

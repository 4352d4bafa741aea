#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "tests/bench/plan.h"
#include "tests/support/temp_directory.h"

namespace inkwell::bench {

// What a server needs to listen with TLS on 127.0.0.1.
struct LoopbackTls {
  std::string certificate;  // A path. It is its own authority.
  std::string key;          // A path.
  int port;                 // It was free a moment ago.
};

absl::StatusOr<LoopbackTls> PrepareLoopbackTls(const Plan& plan,
                                               const test::TempDirectory& directory);

}  // namespace inkwell::bench

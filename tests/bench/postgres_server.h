#pragma once

#include <absl/status/status.h>

#include <filesystem>
#include <memory>
#include <string>

#include "tests/bench/plan.h"
#include "tests/support/process.h"
#include "tests/support/temp_directory.h"

namespace inkwell::bench {

// A throw-away PostgreSQL with durable commits that listens on a Unix socket, and for TLS on
// loopback.
class PostgresServer {
 public:
  ~PostgresServer();

  // Runs the programs in the plan's installation; as "nobody" if we are root, which PostgreSQL
  // refuses.
  absl::Status Start(const Plan& plan, Setting setting);

  const std::string& connection_string() const { return connection_string_; }
  std::string socket_directory() const { return directory_.path(); }

 private:
  absl::Status Apply(const Plan& plan, Setting setting, test::Command& command);

  const test::TempDirectory directory_;
  std::string connection_string_;
  std::unique_ptr<test::Process> process_;
};

}  // namespace inkwell::bench

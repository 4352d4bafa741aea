#pragma once

#include <absl/status/status.h>

#include <filesystem>
#include <memory>
#include <string>

#include "tests/support/process.h"
#include "tests/support/temp_directory.h"

namespace inkwell::bench {

// A throw-away PostgreSQL with durable commits that listens on a Unix socket only.
class PostgresServer {
 public:
  ~PostgresServer();

  // Runs the programs in `prefix`/bin; as "nobody" if we are root, which PostgreSQL refuses.
  absl::Status Start(const std::filesystem::path& prefix);

  std::string socket_directory() const { return directory_.path(); }

 private:
  const test::TempDirectory directory_;
  std::unique_ptr<test::Process> process_;
};

}  // namespace inkwell::bench

#pragma once

#include <memory>
#include <optional>

#include "tests/bench/database.h"
#include "tests/bench/plan.h"
#include "tests/support/daemon.h"

namespace inkwell::bench {

// A throw-away daemon, with no flags but those that its setting needs, and its clients.
class InkwellServer {
 public:
  static absl::StatusOr<std::unique_ptr<InkwellServer>> Start(const Plan& plan,
                                                              Setting setting = Setting::kDefault);

  test::Daemon& daemon() { return *daemon_; }
  InkwellDatabase& database() { return *database_; }

 private:
  const test::TempDirectory directory_;
  std::optional<test::Daemon> daemon_;
  std::optional<InkwellDatabase> database_;
};

}  // namespace inkwell::bench

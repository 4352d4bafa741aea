#pragma once

#include <csignal>
#include <filesystem>
#include <thread>

#include "tests/support/fixture.h"

namespace inkwell::test {

// Asks until `holds` does, for what announces itself to nobody. False if it gives up.
template <typename Condition>
bool Eventually(Condition holds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(45);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::yield();
  }
  return true;
}

class ReplicaTest : public DaemonTest {
 protected:
  void RestartReadOnly() { Restart({"--read-only", "--log-level", "debug"}); }

  // Renames the file over the daemon's, and tells the daemon to look.
  void Publish(const std::string& path) {
    std::filesystem::rename(path, daemon.database());
    daemon.process().Signal(SIGHUP);
  }

  absl::Status AwaitLog(std::string_view text) {
    return daemon.process().AwaitOutput(Process::kStderr, text);
  }

  TempDirectory elsewhere;
};

}  // namespace inkwell::test

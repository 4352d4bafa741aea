#pragma once

#include <absl/status/status.h>

#include <memory>
#include <string>
#include <vector>

#include "tests/support/process.h"
#include "tests/support/temp_directory.h"

namespace inkwell::test {

// Where the `data` of a Bazel test puts the programs.
inline constexpr char kDaemonProgram[] = "server/inkwelld";
inline constexpr char kCommandProgram[] = "client/inkwell";

// What the daemon logs once it takes calls.
inline constexpr char kReadyLog[] = " info serving ";

// An inkwelld with a database and a socket in a directory of its own, which outlive restarts.
class Daemon {
 public:
  explicit Daemon(std::string program = kDaemonProgram) : program_(std::move(program)) {}

  // Stops the daemon if it runs, starts it with these extra flags, and waits until it serves.
  absl::Status Start(std::vector<std::string> flags = {});
  absl::Status Launch(std::vector<std::string> flags = {});  // The same, without the wait.
  absl::Status Restart() { return Start(flags_); }

  const TempDirectory& directory() const { return directory_; }
  std::string database() const { return directory_.File("test.db"); }
  std::string socket() const { return directory_.File("test.sock"); }
  std::string framed_socket() const { return socket() + "-framed"; }
  std::string address() const { return "unix:" + socket(); }

  // The rest is about the latest process, so it needs a Start() first.

  int Stop();  // By SIGTERM. Returns the exit code.
  void Kill();
  void Freeze();  // By SIGSTOP. Returns once it has stopped.
  void Thaw();
  Process& process() { return *process_; }
  std::string log() const { return process_->output(Process::kStderr); }

 private:
  const std::string program_;
  const TempDirectory directory_;
  std::vector<std::string> flags_;
  std::unique_ptr<Process> process_;
};

}  // namespace inkwell::test

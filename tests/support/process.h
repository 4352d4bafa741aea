#pragma once

#include <absl/base/thread_annotations.h>
#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>
#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace inkwell::test {

struct Account {
  uid_t user;
  gid_t group;
};

struct Command {
  std::vector<std::string> arguments;    // The first is a path, or a name on PATH.
  std::vector<std::string> environment;  // "NAME=value", over those of this process.
  std::string directory;                 // Empty: that of this process.
  std::optional<Account> account;        // Only root can choose one.
};

struct Outcome {
  int exit_code = 0;  // As in a shell: 128 + N after signal N, 127 if the program did not start.
  std::string out;
  std::string err;
};

// A child process whose output is captured. It is killed when this object is destroyed, and when
// the thread that spawned it ends, so a crashed test leaves nothing running.
class Process {
 public:
  enum Stream { kStdout, kStderr };

  static absl::StatusOr<std::unique_ptr<Process>> Spawn(const Command& command);
  ~Process();

  pid_t pid() const { return pid_; }

  // Feeds standard input, which stays open until Wait().
  absl::Status Write(std::string_view input);

  // Does nothing after Wait().
  void Signal(int signal);

  // Blocks until `stream` has had `text`. Fails, quoting standard error, if it never comes.
  absl::Status AwaitOutput(Stream stream, std::string_view text) const;

  std::string output(Stream stream) const;

  // Ends standard input and waits for the exit. May be called again.
  Outcome Wait();

 private:
  Process(pid_t pid, int input, int out, int err);
  void Capture(Stream stream, int descriptor);

  const pid_t pid_;
  const int input_;
  std::optional<int> exit_code_;
  mutable absl::Mutex mutex_;
  std::string output_[2] ABSL_GUARDED_BY(mutex_);
  bool ended_[2] ABSL_GUARDED_BY(mutex_) = {};
  std::thread readers_[2];
};

// Runs `command` to its end. A failure to spawn it is exit code 127.
Outcome RunCommand(const Command& command, std::string_view input = "");

}  // namespace inkwell::test

#include "tests/support/process.h"

#include <absl/strings/str_cat.h>
#include <fcntl.h>
#include <grp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace inkwell::test {
namespace {

constexpr int kNotStarted = 127;
constexpr absl::Duration kOutputPatience = absl::Seconds(60);

std::vector<char*> Pointers(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size());
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  return pointers;
}

// Runs between fork and exec, where nothing may allocate.
bool PrepareChild(const Command& command, pid_t parent) {
  if (!command.directory.empty() && chdir(command.directory.c_str()) != 0) return false;
  if (const auto& account = command.account) {
    if (setgroups(0, nullptr) != 0 || setgid(account->group) != 0 || setuid(account->user) != 0) {
      return false;
    }
  }
  // Last, because a change of user clears it.
  return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Process>> Process::Spawn(const Command& command) {
  std::vector<char*> arguments = Pointers(command.arguments);
  arguments.push_back(nullptr);
  std::vector<char*> environment = Pointers(command.environment);
  for (char** entry = environ; *entry != nullptr; ++entry) environment.push_back(*entry);
  environment.push_back(nullptr);
  const std::string failure = absl::StrCat("cannot start ", command.arguments.front(), "\n");

  // Input is a socket so that writing to a dead child is an error rather than SIGPIPE.
  int input[2], out[2], err[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, input) != 0 ||
      pipe2(out, O_CLOEXEC) != 0 || pipe2(err, O_CLOEXEC) != 0) {
    return absl::ErrnoToStatus(errno, "pipe");
  }
  const pid_t parent = getpid();
  const pid_t pid = fork();
  if (pid < 0) return absl::ErrnoToStatus(errno, "fork");
  if (pid == 0) {
    dup2(input[1], STDIN_FILENO);
    dup2(out[1], STDOUT_FILENO);
    dup2(err[1], STDERR_FILENO);
    if (PrepareChild(command, parent)) execvpe(arguments[0], arguments.data(), environment.data());
    std::ignore = write(STDERR_FILENO, failure.data(), failure.size());
    _exit(kNotStarted);
  }
  for (const int descriptor : {input[1], out[1], err[1]}) close(descriptor);
  return std::unique_ptr<Process>(new Process(pid, input[0], out[0], err[0]));
}

Process::Process(pid_t pid, int input, int out, int err) : pid_(pid), input_(input) {
  readers_[kStdout] = std::thread(&Process::Capture, this, kStdout, out);
  readers_[kStderr] = std::thread(&Process::Capture, this, kStderr, err);
}

Process::~Process() {
  Signal(SIGKILL);
  Wait();
}

void Process::Capture(Stream stream, int descriptor) {
  char buffer[16384];
  while (const ssize_t size = TEMP_FAILURE_RETRY(read(descriptor, buffer, sizeof buffer))) {
    if (size < 0) break;
    const absl::MutexLock lock(mutex_);
    output_[stream].append(buffer, size);
  }
  close(descriptor);
  const absl::MutexLock lock(mutex_);
  ended_[stream] = true;
}

absl::Status Process::Write(std::string_view input) {
  while (!input.empty()) {
    const ssize_t sent = TEMP_FAILURE_RETRY(send(input_, input.data(), input.size(), MSG_NOSIGNAL));
    if (sent < 0) return absl::ErrnoToStatus(errno, "writing to a child process");
    input.remove_prefix(sent);
  }
  return absl::OkStatus();
}

void Process::Signal(int signal) {
  if (!exit_code_) kill(pid_, signal);
}

absl::Status Process::AwaitOutput(Stream stream, std::string_view text) const {
  const absl::MutexLock lock(mutex_);
  const auto settled = [&] {
    return output_[stream].contains(text) || (ended_[kStdout] && ended_[kStderr]);
  };
  mutex_.AwaitWithTimeout(absl::Condition(&settled), kOutputPatience);
  if (output_[stream].contains(text)) return absl::OkStatus();
  return absl::UnavailableError(
      absl::StrCat("the process did not print \"", text, "\"; it said:\n", output_[kStderr]));
}

std::string Process::output(Stream stream) const {
  const absl::MutexLock lock(mutex_);
  return output_[stream];
}

Outcome Process::Wait() {
  if (!exit_code_) {
    close(input_);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0));
    exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    for (std::thread& reader : readers_) reader.join();
  }
  return {*exit_code_, output(kStdout), output(kStderr)};
}

Outcome RunCommand(const Command& command, std::string_view input) {
  const auto process = Process::Spawn(command);
  if (!process.ok()) return {.exit_code = kNotStarted, .err = process.status().ToString()};
  (*process)->Write(input).IgnoreError();  // A program need not read its input.
  return (*process)->Wait();
}

}  // namespace inkwell::test

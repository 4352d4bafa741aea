#include "tests/support/daemon.h"

#include <absl/log/check.h>
#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <sys/wait.h>

#include <csignal>

namespace inkwell::test {

absl::Status Daemon::Start(std::vector<std::string> flags) {
  ABSL_RETURN_IF_ERROR(Launch(std::move(flags)));
  return process_->AwaitOutput(Process::kStderr, kReadyLog);
}

absl::Status Daemon::Launch(std::vector<std::string> flags) {
  if (process_) Stop();
  flags_ = std::move(flags);
  Command command{
      .arguments = {std::filesystem::absolute(program_), "--database", database(), "--listen",
                    address()},
      .directory = directory_.path(),
  };
  command.arguments.append_range(flags_);
  ABSL_ASSIGN_OR_RETURN(process_, Process::Spawn(command));
  return absl::OkStatus();
}

int Daemon::Stop() {
  process_->Signal(SIGTERM);
  return process_->Wait().exit_code;
}

void Daemon::Kill() {
  process_->Signal(SIGKILL);
  process_->Wait();
}

void Daemon::Freeze() {
  process_->Signal(SIGSTOP);
  siginfo_t stopped;
  PCHECK(waitid(P_PID, process_->pid(), &stopped, WSTOPPED | WNOWAIT) == 0);
}

void Daemon::Thaw() { process_->Signal(SIGCONT); }

}  // namespace inkwell::test
